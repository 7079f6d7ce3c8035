#include "service/engine/enrolment.h"

#include "service/io/metrics.h"

namespace pagewarden::engine {

Task<absl::Status> Book(Engine& engine, const Call& call, store::Accounts::Event event,
                        const scan::Scan& scan) {
  CO_ASSIGN_OR_RETURN(const auto refusal,
                      co_await engine.accounts.Book(event, call.settings->policy, call.principal(),
                                                    &scan, call.settings->retention));
  if (!refusal) co_return absl::OkStatus();
  co_return WithRetryDelay(Error(v1::ERROR_REASON_QUOTA_EXCEEDED, refusal->detail),
                           refusal->retry_after);
}

Task<absl::Status> Enrol(Engine& engine, const Call& call, const scan::Scan& scan) {
  CO_RETURN_IF_ERROR(co_await Book(engine, call, store::Accounts::Event::kOpen, scan));
  const absl::Duration longest =
      FromProto(scan.allowance().budget().max_duration()) + call.settings->max_retention;
  CO_RETURN_IF_ERROR(co_await engine.labels.Put(scan, longest));
  CO_RETURN_IF_ERROR(co_await engine.index.Put(scan));
  if (!scan.background()) co_return absl::OkStatus();
  // Not due until the write that follows has surely been made or has failed.
  co_return co_await engine.roster.Put(store::Roster::Entry::Of(scan), call.settings->lease);
}

Task<> Withdraw(Engine& engine, const scan::Scan& scan) {
  metrics::ScanStopped(scan.query().source(), scan.stop().reason());
  for (int stage = 0; stage < scan.stages_size(); ++stage) {
    if (scan.stages(stage).cursor_seen())
      co_await engine.paging.Put(scan.owner().tenant(), scan.terms(stage).paging_key());
  }
  std::ignore = co_await engine.index.Put(scan);
  if (scan.background())
    std::ignore = co_await engine.roster.Strike(store::Roster::Entry::Of(scan));
  const auto settings = engine.settings;
  const auto owner = settings->policy.principals.find(scan.owner().principal());
  if (owner == settings->policy.principals.end()) co_return;
  std::ignore = co_await engine.accounts.Book(store::Accounts::Event::kClose, settings->policy,
                                              owner->second, &scan, settings->retention);
}

}  // namespace pagewarden::engine
