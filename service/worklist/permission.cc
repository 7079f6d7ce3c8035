#include "service/worklist/permission.h"

#include <re2/re2.h>

#include "service/base/times.h"
#include "service/scan/start.h"

namespace pagewarden::worklist {
namespace {

constexpr int kMaxItemsPerClaim = 100;
constexpr absl::Duration kDefaultHold = absl::Minutes(5);
constexpr absl::Duration kLongestHold = absl::Hours(24);

}  // namespace

std::string ApprovalReason(const v1::Worklist& view) {
  if (!view.awaits_approval() && view.approved_by().empty()) return "";
  if (!view.exhaustive()) return "the scan is not exhaustive";
  return "a tested field was missing, could not be compared, or held digits as text";
}

absl::Status CheckDecisionNote(const std::string& note) {
  static const RE2 kBlank(R"([\pZ\pC]+)");
  RETURN_IF_ERROR(scan::CheckNote("note", note));
  return RE2::FullMatch(note, kBlank) ? Invalid("note", "must hold more than white space")
                                      : absl::OkStatus();
}

bool Approve(Worklist& list, const std::string& approver, const std::string& note) {
  v1::Worklist& view = *list.mutable_view();
  if (!view.awaits_approval()) return false;
  view.set_awaits_approval(false);
  view.set_approved_by(approver);
  view.set_approval_note(note);
  return true;
}

absl::Status CheckApproved(const Worklist& list) {
  if (!list.view().awaits_approval()) return absl::OkStatus();
  return Error(
      v1::ERROR_REASON_APPROVAL_REQUIRED,
      "an approver must approve this worklist first, since " + ApprovalReason(list.view()));
}

absl::StatusOr<ClaimTerms> ClaimTerms::Of(const v1::ClaimItemsRequest& request) {
  const absl::Duration hold = request.has_hold() ? FromProto(request.hold()) : kDefaultHold;
  if (hold <= absl::ZeroDuration() || hold > kLongestHold)
    return Invalid("hold", "must be above zero and at most 24h");
  if (request.max_items() < 0) return Invalid("max_items", "must be positive, or 0 for one");
  return ClaimTerms{std::clamp(request.max_items(), 1, kMaxItemsPerClaim), hold};
}

void HideIds(v1::Worklist& view) {
  v1::Difference& difference = *view.mutable_difference();
  for (v1::IdSample* sample :
       {difference.mutable_already_receipted(), difference.mutable_added(),
        difference.mutable_changed(), difference.mutable_dropped(),
        difference.mutable_maybe_added(), difference.mutable_maybe_dropped()}) {
    sample->clear_ids();
  }
}

}  // namespace pagewarden::worklist
