#include "service/engine/index_upkeep.h"

#include "service/scan/lifecycle.h"

namespace pagewarden::engine {
namespace {

constexpr int kScansPerRound = 200;

Task<absl::Status> Migrate(Engine& engine, const std::string& scan_id,
                           const std::optional<store::StoredScan>& stored) {
  if (stored) {
    for (const std::string& id : stored->scan.worklist_ids()) {
      const auto list = co_await engine.worklists.Load(id);
      if (ReasonOf(list.status()) == v1::ERROR_REASON_STORE_UNAVAILABLE) co_return list.status();
      if (list.ok()) CO_RETURN_IF_ERROR(co_await engine.worklist_index.Put(list->value));
    }
    CO_RETURN_IF_ERROR(co_await engine.index.Put(stored->scan));
  } else {
    // A replica of that release may be starting it: a scan is entered before it is stored.
    CO_RETURN_IF_ERROR(co_await engine.index.Postpone(scan_id));
  }
  co_return co_await engine.index.RemoveUnmoved(scan_id);
}

}  // namespace

Result<std::vector<std::optional<store::StoredScan>>> LoadListed(
    Engine& engine, const std::vector<std::string>& scan_ids) {
  std::vector<Result<store::StoredScan>> loads;
  loads.reserve(scan_ids.size());
  for (const std::string& id : scan_ids) loads.push_back(engine.scans.Load(id));
  std::vector<std::optional<store::StoredScan>> scans;
  for (absl::StatusOr<store::StoredScan>& stored : co_await io::All(std::move(loads))) {
    if (ReasonOf(stored.status()) == v1::ERROR_REASON_STORE_UNAVAILABLE) co_return stored.status();
    scan::Writes unwritten;
    if (stored.ok()) scan::Expire(stored->scan, absl::Now(), unwritten);
    scans.push_back(stored.ok() ? std::optional(*std::move(stored)) : std::nullopt);
  }
  co_return scans;
}

Task<> RefreshIndex(Engine& engine) {
  const auto due = co_await engine.index.TakeDue(kScansPerRound);
  // One at a time, since no call waits for this.
  for (const std::string& id : due.value_or(std::vector<std::string>())) {
    const auto loaded = co_await LoadListed(engine, {id});
    if (!loaded.ok()) co_return;
    const std::optional<store::StoredScan>& stored = loaded->front();
    std::ignore = co_await (stored ? engine.index.Put(stored->scan, /*overrides=*/true)
                                   : engine.index.Remove(id));
  }
}

Result<bool> MigrateIndex(Engine& engine, absl::Duration patience) {
  const absl::Time give_up = absl::Now() + patience;
  do {
    CO_ASSIGN_OR_RETURN(const auto ids, co_await engine.index.ReadUnmoved(kScansPerRound));
    CO_ASSIGN_OR_RETURN(const auto scans, co_await LoadListed(engine, ids));
    std::vector<Task<absl::Status>> moves;
    moves.reserve(ids.size());
    for (size_t i = 0; i < ids.size(); ++i) moves.push_back(Migrate(engine, ids[i], scans[i]));
    for (const absl::Status& moved : co_await io::All(std::move(moves))) CO_RETURN_IF_ERROR(moved);
    if (ids.size() < kScansPerRound) co_return true;
  } while (absl::Now() < give_up);
  co_return false;
}

Task<absl::Status> RequireWholeIndex(Engine& engine) {
  CO_ASSIGN_OR_RETURN(const bool is_whole, co_await MigrateIndex(engine, kMigrationPatience));
  if (is_whole) co_return absl::OkStatus();
  co_return Error(v1::ERROR_REASON_STORE_UNAVAILABLE,
                  "an earlier release's scans are still being indexed; repeat the call");
}

}  // namespace pagewarden::engine
