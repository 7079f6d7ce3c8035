#include "service/api/watch.h"

namespace pagewarden::api {
namespace {

constexpr int kMaxWatchers = 2500;  // Of one tenant.
constexpr absl::Duration kShortestPoll = absl::Milliseconds(100);
// So that a tenant's watchers together cost no more than this, however many they are.
constexpr int kPollsPerSecond = 500;

}  // namespace

Task<absl::Status> Watch::Admit() {
  const auto settings = engine_.settings;
  const auto caller = co_await engine::Authenticate(engine_, settings->policy, peer_.presented);
  if (!caller.ok()) co_return absl::OkStatus();  // The first poll refuses it, and audits that.
  tenant_ = caller->principal->tenant;
  std::shared_ptr<std::monostate>& places = engine_.watchers[tenant_];
  if (!places) places = std::make_shared<std::monostate>();
  if (places.use_count() > kMaxWatchers) {
    co_return WithRetryDelay(
        Error(v1::ERROR_REASON_QUOTA_EXCEEDED, StrCat("the tenant has ", Grouped(kMaxWatchers),
                                                      " watchers on this replica already")),
        absl::Seconds(1));
  }
  place_ = places;
  co_return absl::OkStatus();
}

Task<> Watch::AwaitTurn() {
  const absl::Time due =
      absl::Now() + std::max(kShortestPoll, absl::Seconds(place_.use_count()) / kPollsPerSecond);
  while (absl::Now() < due && !*peer_.hangup && !engine_.runners.draining())
    co_await io::Sleep(std::min(due - absl::Now(), absl::Seconds(1)));
  co_await engine_.watch_polls.Pass(tenant_);
}

Result<std::optional<v1::WatchScanResponse>> Watch::Next() {
  CO_RETURN_IF_ERROR(RefuseUnknownFields(request_, "request"));
  if (!place_) CO_RETURN_IF_ERROR(co_await Admit());
  v1::ReportRequest request;
  request.set_scan_id(request_.scan_id());
  request.set_status_only(true);
  while (!stopped_) {
    if (!last_.empty()) co_await AwaitTurn();
    if (*peer_.hangup || engine_.runners.draining()) {
      co_return absl::UnavailableError("the watch was cut short; start it again");
    }
    v1::ReportResponse report;
    CO_RETURN_IF_ERROR(co_await Invoke(engine_, *FindMethod("Report"), peer_, request, report,
                                       {"WatchScan", /*counts_success=*/last_.empty()}));
    v1::WatchScanResponse response;
    *response.mutable_status() = report.report().status();
    v1::ScanStatus& timeless = *report.mutable_report()->mutable_status();
    timeless.mutable_progress()->clear_elapsed();
    timeless.mutable_progress()->clear_time_paused();
    stopped_ = timeless.has_stop();
    const std::string before = std::exchange(last_, timeless.SerializeAsString());
    if (last_ != before) co_return std::optional(std::move(response));
  }
  co_return std::optional<v1::WatchScanResponse>();
}

}  // namespace pagewarden::api
