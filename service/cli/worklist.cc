// The worklist commands.
#include "service/cli/commands.h"
#include "service/cli/listing.h"
#include "service/cli/output.h"
#include "service/cli/requests.h"
#include "service/cli/session.h"

namespace pagewarden::cli {
namespace {

// Opens a session for the one call.
template <typename Request, typename Response>
absl::StatusOr<Response> Call(const Arguments& arguments,
                              absl::StatusOr<Response> (client::Client::*rpc)(const Request&) const,
                              const Request& request) {
  ASSIGN_OR_RETURN(const Session session,
                   Session::Open(arguments.target, Session::Needs::kStoredScans));
  return (session.client.*rpc)(request);
}

absl::StatusOr<ExitCode> Show(const std::string& text) {
  RETURN_IF_ERROR(Print(text));
  return kDone;
}

absl::StatusOr<v1::Outcome> OutcomeOf(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const int outcome,
                   EnumOf("OUTCOME", arguments.worklist.outcome, *v1::Outcome_descriptor()));
  return static_cast<v1::Outcome>(outcome);
}

}  // namespace

absl::StatusOr<ExitCode> SealWorklist(const Arguments& arguments) {
  v1::SealWorklistRequest request;
  request.set_scan_id(arguments.id);
  request.set_job(arguments.worklist.job);
  request.set_idempotent(arguments.worklist.idempotent);
  ASSIGN_OR_RETURN(const auto response, Call(arguments, &client::Client::SealWorklist, request));
  if (arguments.json) return Show(ProtoJson(response.worklist(), false));
  PrintToError(response.worklist().text());
  return Show(response.worklist().worklist_id() + "\n");
}

absl::StatusOr<ExitCode> ShowWorklist(const Arguments& arguments) {
  v1::GetWorklistRequest request;
  request.set_worklist_id(arguments.id);
  ASSIGN_OR_RETURN(const auto response, Call(arguments, &client::Client::GetWorklist, request));
  return Show(arguments.json ? ProtoJson(response.worklist(), false) : response.worklist().text());
}

absl::StatusOr<ExitCode> ListWorklists(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Session session,
                   Session::Open(arguments.target, Session::Needs::kStoredScans));
  v1::ListWorklistsRequest request;
  request.set_awaits_approval(arguments.worklist.awaiting_approval);
  Entries entries(arguments);
  RETURN_IF_ERROR(ForEachPage(session.client, &client::Client::ListWorklists, request,
                              [&](const auto& page) { return entries.Add(page.worklists()); }));
  return entries.Finish();
}

absl::StatusOr<ExitCode> ListItems(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const int state,
                   EnumOf("--state", arguments.worklist.state, *v1::ItemState_descriptor()));
  ASSIGN_OR_RETURN(const Session session,
                   Session::Open(arguments.target, Session::Needs::kStoredScans));
  v1::ListItemsRequest request;
  request.set_worklist_id(arguments.id);
  request.set_state(static_cast<v1::ItemState>(state));
  request.set_page_size(1000);
  Listing listing(arguments.format.value_or(Format::kJsonl));
  RETURN_IF_ERROR(ForEachPage(session.client, &client::Client::ListItems, request,
                              [&listing](const auto& page) { return listing.Add(page.items()); }));
  RETURN_IF_ERROR(listing.Finish());
  return kDone;
}

absl::StatusOr<ExitCode> ApproveWorklist(const Arguments& arguments) {
  v1::ApproveWorklistRequest request;
  request.set_worklist_id(arguments.id);
  request.set_note(arguments.worklist.note);
  ASSIGN_OR_RETURN(const auto response, Call(arguments, &client::Client::ApproveWorklist, request));
  if (response.already_approved()) {
    const std::string& approver = response.worklist().approved_by();
    PrintToError(StrCat(approver.empty() ? "It needs no approval"
                                         : Printable(approver) + " had already approved it",
                        "; nothing was changed.\n"));
  }
  return Show(response.worklist().text());
}

absl::StatusOr<ExitCode> ClaimItems(const Arguments& arguments) {
  v1::ClaimItemsRequest request;
  request.set_worklist_id(arguments.id);
  request.set_max_items(arguments.worklist.max_items);
  if (arguments.worklist.hold) {
    ASSIGN_OR_RETURN(*request.mutable_hold(), DurationOf("--hold", *arguments.worklist.hold));
  }
  ASSIGN_OR_RETURN(const auto response, Call(arguments, &client::Client::ClaimItems, request));
  Listing listing(arguments.format.value_or(Format::kJsonl));
  RETURN_IF_ERROR(listing.Add(response.items()));
  RETURN_IF_ERROR(listing.Finish());
  // No output with exit code 0 must mean that nothing is left.
  if (!response.items().empty() || response.counts().waiting() == 0) return kDone;
  return absl::UnavailableError(
      StrCat(Counted(response.counts().waiting(), "item"), " still waiting; claim again in ",
             FormatSpan(FromProto(response.retry_after())), ". ", response.obstacle()));
}

absl::StatusOr<ExitCode> FileReceipt(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const v1::Outcome outcome, OutcomeOf(arguments));
  v1::FileReceiptRequest request;
  request.set_worklist_id(arguments.id);
  request.set_id(arguments.worklist.item);
  request.set_claim_token(arguments.worklist.claim_token);
  request.set_outcome(outcome);
  request.set_note(arguments.worklist.note);
  ASSIGN_OR_RETURN(const auto response, Call(arguments, &client::Client::FileReceipt, request));
  return Show(ProtoJson(response.item(), true));
}

absl::StatusOr<ExitCode> SettleItem(const Arguments& arguments) {
  v1::SettleItemRequest request;
  request.set_worklist_id(arguments.id);
  request.set_id(arguments.worklist.item);
  request.set_note(arguments.worklist.note);
  ASSIGN_OR_RETURN(*request.mutable_params(), ParamsOf(arguments.item_params));
  request.set_offer_again(absl::EqualsIgnoreCase(arguments.worklist.outcome, "offer-again"));
  if (!request.offer_again()) {
    ASSIGN_OR_RETURN(const v1::Outcome outcome, OutcomeOf(arguments));
    request.set_outcome(outcome);
  }
  ASSIGN_OR_RETURN(const auto response, Call(arguments, &client::Client::SettleItem, request));
  return Show(ProtoJson(response.item(), true));
}

}  // namespace pagewarden::cli
