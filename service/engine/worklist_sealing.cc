// SealWorklist.
#include "service/ask/diff.h"
#include "service/engine/operations.h"
#include "service/engine/reach.h"
#include "service/engine/scan_access.h"
#include "service/engine/worklists.h"
#include "service/scan/lifecycle.h"
#include "service/worklist/keys.h"
#include "service/worklist/sealing.h"

namespace pagewarden::engine {
namespace {

using worklist::Worklist;

constexpr int kChunksPerRead = 16;

Result<store::Rows> KeptRows(Engine& engine, const scan::Scan& scan, const Worklist& list) {
  worklist::Gatherer gatherer(list);
  for (int from = 0; from < scan.log().chunks(); from += kChunksPerRead) {
    CO_ASSIGN_OR_RETURN(const auto chunks,
                        co_await engine.scans.ReadChunks(
                            scan.id(), from, std::min(from + kChunksPerRead, scan.log().chunks())));
    for (const scan::Chunk& chunk : chunks) CO_RETURN_IF_ERROR(gatherer.Add(chunk));
  }
  co_return co_await engine.worklists.ReadRows(list, gatherer.items());
}

// The job's previous worklist, which is then named in the difference. It must be the caller's own:
// another's may hold ids from outside this caller's parameters.
Result<std::optional<Worklist>> EarlierList(Engine& engine, const Call& call, Worklist& list) {
  v1::Difference& difference = *list.mutable_view()->mutable_difference();
  CO_ASSIGN_OR_RETURN(const std::string id, co_await engine.worklists.Newest(list));
  auto earlier = co_await LoadWorklist(engine, id);
  if (ReasonOf(earlier.status()) == v1::ERROR_REASON_WORKLIST_NOT_FOUND) {
    difference.set_earlier_worklist_expired(!id.empty());
    co_return std::optional<Worklist>();
  }
  CO_RETURN_IF_ERROR(earlier.status());
  if (!SeesContents(engine, call, earlier->value.owner(), earlier->value.query()))
    co_return std::optional<Worklist>();
  difference.set_earlier_worklist_id(id);
  co_return std::optional(std::move(earlier->value));
}

// Of the earlier worklist's scan, and of this one.
Result<std::array<ask::Reach, 2>> ReachOf(Engine& engine, const Call& call, const Worklist& earlier,
                                          const scan::Scan& scan) {
  if (!ask::DrawOnSameLists(earlier.query(), scan.query()))
    co_return std::array{ask::Reach(), ask::Reach()};
  const auto stored = co_await engine.scans.Load(earlier.view().scan_id());
  if (ReasonOf(stored.status()) == v1::ERROR_REASON_STORE_UNAVAILABLE) co_return stored.status();
  const bool is_same_account = stored.ok() && ask::HaveSameAccounts(stored->scan, scan) &&
                               HaveSameSecretParams(call, stored->scan, scan);
  if (!is_same_account) co_return std::array{ask::Reach(), ask::Reach()};
  // A scan that has gone on since says nothing of what its worklist was given.
  const bool is_as_sealed = std::ranges::none_of(
      stored->scan.resumptions(), [&earlier](const v1::Resumption& resumption) {
        return FromProto(resumption.time()) >= FromProto(earlier.view().seal_time());
      });
  std::array reach = {ask::Reach(earlier.view().exhaustive()), ask::Reach()};
  if (is_as_sealed) {
    CO_ASSIGN_OR_RETURN(reach[0], co_await LoadReach(engine, stored->scan));
  }
  CO_ASSIGN_OR_RETURN(reach[1], co_await LoadReach(engine, scan));
  co_return reach;
}

Task<absl::Status> Create(Engine& engine, const Call& call, const scan::Scan& scan, Worklist list) {
  CO_ASSIGN_OR_RETURN(const store::Rows kept, co_await KeptRows(engine, scan, list));
  CO_ASSIGN_OR_RETURN(const auto earlier, co_await EarlierList(engine, call, list));
  store::Rows before;
  std::array<ask::Reach, 2> reach = {ask::Reach(), ask::Reach()};
  if (earlier) {
    CO_ASSIGN_OR_RETURN(auto items,
                        co_await engine.worklists.ReadItems(*earlier, 0, worklist::kMaxItems));
    CO_ASSIGN_OR_RETURN(before, co_await engine.worklists.ReadRows(list, std::move(items)));
    CO_ASSIGN_OR_RETURN(reach, co_await ReachOf(engine, call, *earlier, scan));
  }
  const auto items = worklist::Reconcile(list, kept.rows, before.rows,
                                         {[&reach](const worklist::SealedItem& item) {
                                            return reach[0].Covers(item.params(), item.id());
                                          },
                                          [&reach](const worklist::SealedItem& item) {
                                            return reach[1].Covers(item.params(), item.id());
                                          }});
  co_return co_await engine.worklists.Create(std::move(list), items,
                                             call.settings->receipt_retention);
}

}  // namespace

Result<v1::SealWorklistResponse> SealWorklist(Engine& engine, const Call& call,
                                              const v1::SealWorklistRequest& request) {
  Worklist list;
  // The scan names the worklist first, so that no receipt can escape its report. That commit also
  // keeps the scan, and so the journal of version checks, for as long as the worklist.
  const Amendment enlist = [&](scan::Scan& scan, scan::Writes& writes) -> Result<bool> {
    scan::Expire(scan, absl::Now(), writes);
    CO_ASSIGN_OR_RETURN(list,
                        worklist::Begin(scan, request, absl::Now(), call.settings->retention));
    worklist::UpdateScope(list, *engine.settings->sources.at(scan.query().source()));
    CO_RETURN_IF_ERROR(worklist::Enlist(list, scan));
    co_return true;
  };
  CO_ASSIGN_OR_RETURN(const auto stored, co_await Amend(engine, call, request.scan_id(),
                                                        access::Permission::kUse, enlist));

  const std::string id = list.view().worklist_id();
  auto sealed = co_await LoadWorklist(engine, id);
  if (ReasonOf(sealed.status()) == v1::ERROR_REASON_WORKLIST_NOT_FOUND) {
    CO_RETURN_IF_ERROR(co_await Create(engine, call, stored.scan, std::move(list)));
    sealed = co_await LoadWorklist(engine, id);
  }
  CO_RETURN_IF_ERROR(sealed.status());
  CO_RETURN_IF_ERROR(co_await engine.worklist_index.Put(sealed->value));
  v1::SealWorklistResponse response;
  CO_ASSIGN_OR_RETURN(*response.mutable_worklist(), co_await ViewFor(engine, call, sealed->value));
  co_return response;
}

}  // namespace pagewarden::engine
