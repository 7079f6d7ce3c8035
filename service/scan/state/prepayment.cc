#include "service/scan/state/prepayment.h"

#include "service/scan/state/budget.h"

namespace pagewarden::scan {
namespace {

// If the commit fails, the page before is asked for again, which must do no harm. Many walks
// overlap anyway.
bool CanRunAhead(const Scan& scan, const source::Source& source) {
  return IsOpen(scan) && !scan.has_stopping() && !HasManyWalks(scan) && IsInFlight(scan.walks(0)) &&
         !scan.terms(0).spends_cursor() && !source.session && !source.export_job;
}

}  // namespace

void Prepayment::BeforeCommit(Scan& scan, const source::Source* source, bool wants_more,
                              absl::Time now) {
  if (now >= lapses()) run_ = 0;
  lapses_.reset();
  if (!wants_more || run_ < terms_.run || source == nullptr || !CanRunAhead(scan, *source) ||
      UsedUpLimit(scan, NeedOf(scan, scan.walks(0), source->cost_per_request), now))
    return;
  v1::Progress& progress = *scan.mutable_progress();
  scan.mutable_prepayment()->set_charged(absl::ToUnixMillis(now));
  scan.mutable_prepayment()->set_cost_before(progress.cost());
  progress.set_requests(progress.requests() + 1);
  progress.set_cost(progress.cost() + source->cost_per_request);
}

void Prepayment::AfterCommit(Scan& scan) {
  if (!scan.has_prepayment()) return;
  lapses_ = absl::FromUnixMillis(scan.prepayment().charged()) + terms_.quick;
  v1::Progress& progress = *scan.mutable_progress();
  progress.set_requests(progress.requests() - 1);
  progress.set_cost(scan.prepayment().cost_before());
  scan.clear_prepayment();
}

bool Prepayment::Spend(const Scan& scan, absl::Time now) {
  const std::optional<absl::Time> lapses = std::exchange(lapses_, std::nullopt);
  return lapses && now < *lapses && !HasManyWalks(scan);
}

}  // namespace pagewarden::scan
