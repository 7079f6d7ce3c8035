// When a worklist's items may be handed out, on what terms, and what of it an onlooker sees.
#pragma once

#include "service/worklist/ledger.h"

namespace pagewarden::worklist {

// For Worklist.approval_reason.
std::string ApprovalReason(const v1::Worklist& view);

// Of an approval or a settlement.
absl::Status CheckDecisionNote(const std::string& note);

// False if it does not await approval, and so is left as it is.
bool Approve(Worklist& list, const std::string& approver, const std::string& note);

// APPROVAL_REQUIRED while it awaits one.
absl::Status CheckApproved(const Worklist& list);

struct ClaimTerms {
  static absl::StatusOr<ClaimTerms> Of(const v1::ClaimItemsRequest& request);

  int max_items = 0;
  absl::Duration hold;
};

// Ids come from records.
void HideIds(v1::Worklist& view);

}  // namespace pagewarden::worklist
