#include "service/engine/runners.h"

#include <algorithm>

#include "service/engine/index_upkeep.h"
#include "service/engine/runner.h"

namespace pagewarden::engine {
namespace {

constexpr absl::Duration kTendInterval = absl::Milliseconds(250);
constexpr int kAdoptionsPerRound = 500;
// An idle runner's memory spares the next call from reading every delta again.
constexpr absl::Duration kIdleLife = absl::Minutes(2);
constexpr absl::Duration kRecovery = absl::Seconds(1);

}  // namespace

std::shared_ptr<Runner> Runners::Find(const std::string& scan_id) const {
  const auto found = runners_.find(scan_id);
  return found == runners_.end() ? nullptr : found->second;
}

std::shared_ptr<Runner> Runners::For(const std::string& scan_id) {
  std::shared_ptr<Runner>& runner = runners_[scan_id];
  if (!runner) runner = std::make_shared<Runner>(engine_, scan_id);
  return runner;
}

Task<> Runners::Tend(bool adopts) {
  while (!draining_) {
    DropIdle();
    const auto due =
        co_await engine_.roster.TakeDue(adopts ? kAdoptionsPerRound : 0, engine_.settings->lease);
    roster_answers_ = due.ok();
    if (due.ok()) co_await engine_.credentials.SaveUnsaved(engine_.settings->keys);
    for (const store::Roster::Entry& entry : due.value_or(std::vector<store::Roster::Entry>())) {
      engine_.loop.Spawn(Adopt(entry));
    }
    if (adopts) {
      co_await RefreshIndex(engine_);
      std::ignore = co_await MigrateIndex(engine_, absl::ZeroDuration());
    }
    co_await drain_began_.Wait(0, kTendInterval);
  }
}

bool Runners::ready() const {
  return !draining_ && roster_answers_ && absl::Now() - engine_.redis.last_failure() > kRecovery;
}

int Runners::busy_count() const {
  return static_cast<int>(
      std::ranges::count_if(runners_, [](const auto& entry) { return entry.second->busy(); }));
}

Task<> Runners::Adopt(store::Roster::Entry entry) {
  if (const auto runner = Find(entry.scan_id); runner && runner->busy()) co_return;
  const auto stored = co_await engine_.scans.Load(entry.scan_id);
  if (ReasonOf(stored.status()) == v1::ERROR_REASON_STORE_UNAVAILABLE) co_return;
  // The roster is written first, so it may be ahead of the scan for a moment.
  const int resumption = stored.ok() ? stored->scan.resumptions_size() : 0;
  // Long past its deadline no request is left to send, and reports show it as stopped already.
  if (stored.ok() && scan::IsOpen(stored->scan) && entry.resumption >= resumption &&
      absl::Now() < scan::Deadline(stored->scan) + 2 * engine_.settings->lease) {
    For(entry.scan_id)->Kick();
  } else {
    std::ignore = co_await engine_.roster.Strike(entry);
  }
}

void Runners::DropIdle() {
  const absl::Time now = absl::Now();
  absl::erase_if(runners_, [now](const auto& entry) {
    const Runner& runner = *entry.second;
    return entry.second.use_count() == 1 &&
           (runner.finished() || now - runner.last_busy() > kIdleLife);
  });
}

void Runners::Interrupt(bool abort) {
  for (const auto& [id, runner] : runners_) runner->Interrupt(abort);
}

Task<> Runners::Drain(absl::Duration grace) {
  draining_ = true;
  drain_began_.Notify();
  const absl::Time patience = absl::Now() + grace;
  do {
    Interrupt(/*abort=*/absl::Now() >= patience);
    co_await io::Sleep(absl::Milliseconds(2));
  } while (busy_count() > 0);
}

}  // namespace pagewarden::engine
