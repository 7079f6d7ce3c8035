#include "service/worklist/ledger.h"

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "service/base/digest.h"
#include "service/base/times.h"
#include "service/scan/start.h"
#include "service/scan/state/owner.h"
#include "service/worklist/permission.h"

namespace pagewarden::worklist {
namespace {

// Bounds the requests of a worklist: this many each time an item is handed out.
constexpr int kMaxChecks = 5;

bool IsOutcome(v1::Outcome outcome) {
  return outcome != v1::OUTCOME_UNSPECIFIED && v1::Outcome_IsValid(outcome);
}

Entry Receipted(Entry entry, v1::Outcome outcome, const std::string& note,
                const std::string& principal, absl::Time now) {
  entry.set_stage(stored::v1::STAGE_RECEIPTED);
  entry.set_outcome(outcome);
  entry.set_note(note);
  entry.set_filed_by(principal);
  entry.set_filed(absl::ToUnixMillis(now));
  return entry;
}

}  // namespace

const scan::Params& ParamsOf(const Worklist& list, const SealedItem& item) {
  return scan::HasRelations(list.query()) ? item.params() : list.query().params();
}

std::string ClaimToken(const Worklist& list, const SealedItem& item, const std::string& random) {
  return scan::HasRelations(list.query()) ? StrCat(random, "-", item.position()) : random;
}

std::optional<int> PositionIn(string_view claim_token) {
  int position = 0;
  const size_t dash = claim_token.rfind('-');
  if (dash == string_view::npos || !absl::SimpleAtoi(claim_token.substr(dash + 1), &position))
    return std::nullopt;
  return position;
}

std::string JobDigest(const Worklist& list) {
  return HexDigest(
      {"job", scan::AccountName(list.owner()), list.view().job(), list.view().source()});
}

v1::ItemState StateOf(const Worklist& list, const Entry& entry, absl::Time now) {
  const bool held = now < absl::FromUnixMillis(entry.claim_expires());
  switch (entry.stage()) {
    case stored::v1::STAGE_RECEIPTED:
      return v1::ITEM_STATE_RECEIPTED;
    case stored::v1::STAGE_CLAIMED:
      return held ? v1::ITEM_STATE_CLAIMED : v1::ITEM_STATE_IN_DOUBT;
    case stored::v1::STAGE_CHECKING:
      if (held) return v1::ITEM_STATE_CLAIMED;
      break;  // Its replica died before handing it out.
    default:
      break;
  }
  // Any other worklist may have another version, and checks for itself.
  if (absl::c_linear_search(entry.set_aside_by(), list.view().worklist_id()))
    return v1::ITEM_STATE_SET_ASIDE;
  return entry.was_in_doubt() ? v1::ITEM_STATE_IN_DOUBT : v1::ITEM_STATE_WAITING;
}

v1::Item ViewOf(const Worklist& list, const Row& row, absl::Time now) {
  const SealedItem& item = row.item;
  const Entry& entry = row.entry;
  v1::Item view;
  view.set_id(item.id());
  view.set_version(item.version());
  *view.mutable_params() = ParamsOf(list, item);
  view.set_idempotency_key(row.key);
  view.set_state(StateOf(list, entry, now));
  if (view.state() == v1::ITEM_STATE_CLAIMED || view.state() == v1::ITEM_STATE_IN_DOUBT) {
    *view.mutable_claim_expire_time() = ToProto(absl::FromUnixMillis(entry.claim_expires()));
  } else if (entry.filed() != 0) {
    view.set_outcome(entry.outcome());
    view.set_note(entry.note());
    view.set_filed_by(entry.filed_by());
    *view.mutable_file_time() = ToProto(absl::FromUnixMillis(entry.filed()));
  }
  return view;
}

bool CanOffer(const Worklist& list, const Entry& entry, absl::Time now) {
  const v1::ItemState state = StateOf(list, entry, now);
  // The claim that ran out must have been made on the same understanding as the next.
  return state == v1::ITEM_STATE_WAITING ||
         (state == v1::ITEM_STATE_IN_DOUBT && entry.idempotent() && list.view().idempotent());
}

Entry Offer(const Worklist& list, const SealedItem& item, const Entry& entry, const Hold& hold,
            bool checks, absl::Time now) {
  Entry offered;
  offered.set_worklist_id(list.view().worklist_id());
  offered.set_version(item.version());
  *offered.mutable_set_aside_by() = entry.set_aside_by();
  offered.set_idempotent(list.view().idempotent());
  offered.set_was_in_doubt(StateOf(list, entry, now) == v1::ITEM_STATE_IN_DOUBT);
  offered.set_claim_token(ClaimToken(list, item, hold.token));
  if (!checks) return HandOut(std::move(offered), hold.expires);

  const int earlier = entry.worklist_id() == offered.worklist_id() ? entry.checks() : 0;
  if (earlier >= kMaxChecks) {
    return SetAside(std::move(offered), StrCat("its version check failed ", kMaxChecks, " times"),
                    now);
  }
  offered.set_stage(stored::v1::STAGE_CHECKING);
  offered.set_checks(earlier + 1);
  offered.set_claim_expires(absl::ToUnixMillis(hold.expires));
  return offered;
}

Entry HandOut(Entry entry, absl::Time expires) {
  entry.set_stage(stored::v1::STAGE_CLAIMED);
  entry.set_claim_expires(absl::ToUnixMillis(expires));
  entry.clear_checks();
  return entry;
}

Entry SetAside(Entry entry, std::string why, absl::Time now) {
  constexpr int kRemembered = 50;
  entry.set_stage(stored::v1::STAGE_SET_ASIDE);
  if (entry.set_aside_by_size() == kRemembered) entry.mutable_set_aside_by()->DeleteSubrange(0, 1);
  entry.add_set_aside_by(entry.worklist_id());
  entry.set_note(entry.was_in_doubt() ? why + "; an earlier claim may have acted on it"
                                      : std::move(why));
  entry.set_filed(absl::ToUnixMillis(now));
  return entry;
}

Entry Release(Entry entry, bool counts) {
  entry.clear_stage();
  if (!counts) entry.set_checks(entry.checks() - 1);
  return entry;
}

absl::StatusOr<Entry> FileReceipt(Entry entry, const v1::FileReceiptRequest& request,
                                  const std::string& principal, absl::Time now) {
  if (!IsOutcome(request.outcome())) return Invalid("outcome", "must be DONE, FAILED or SKIPPED");
  if (request.claim_token().empty())
    return Invalid("claim_token", "is required; ClaimItems gives it");
  RETURN_IF_ERROR(scan::CheckNote("note", request.note()));
  if (entry.claim_token() == request.claim_token()) {
    if (entry.stage() == stored::v1::STAGE_CLAIMED) {
      return Receipted(std::move(entry), request.outcome(), request.note(), principal, now);
    }
    if (entry.outcome() == request.outcome()) return entry;
  }
  return Error(
      v1::ERROR_REASON_WRONG_STATE,
      entry.stage() == stored::v1::STAGE_RECEIPTED
          ? "the item has another receipt already"
          : "this claim_token does not hold the item: it is wrong, or the item was settled "
            "or offered again");
}

absl::StatusOr<Entry> Settle(const Worklist& list, Entry entry,
                             const v1::SettleItemRequest& request, const std::string& principal,
                             absl::Time now) {
  if (request.offer_again() ? request.outcome() != 0 : !IsOutcome(request.outcome())) {
    return Invalid("outcome", "must be DONE, FAILED or SKIPPED, or unset with offer_again");
  }
  if (request.note().empty())
    return Invalid("note", "is required: say how the outcome was found out");
  RETURN_IF_ERROR(CheckDecisionNote(request.note()));
  if (StateOf(list, entry, now) != v1::ITEM_STATE_IN_DOUBT) {
    return Error(v1::ERROR_REASON_WRONG_STATE, "only an item that is in doubt can be settled");
  }
  entry = Receipted(std::move(entry), request.outcome(), request.note(), principal, now);
  entry.clear_claim_token();
  entry.clear_was_in_doubt();
  if (request.offer_again()) entry.clear_stage();
  return entry;
}

}  // namespace pagewarden::worklist
