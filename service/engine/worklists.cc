#include "service/engine/worklists.h"

#include "service/base/listing.h"
#include "service/base/trace.h"
#include "service/engine/operations.h"
#include "service/engine/scan_access.h"
#include "service/io/log.h"
#include "service/scan/records/annotation.h"
#include "service/worklist/keys.h"
#include "service/worklist/permission.h"
#include "service/worklist/sealing.h"

namespace pagewarden::engine {
namespace {

using worklist::Entry;
using worklist::Worklist;

// How many items one call looks through for a state.
constexpr int kItemsPerSearch = 5000;

using Decision = std::function<absl::StatusOr<Entry>(const Entry&)>;

// Where ids repeat, it is found by its position if that is known, and else by its parameters.
Result<worklist::SealedItem> FindItem(Engine& engine, const Worklist& list, const std::string& id,
                                      std::optional<int> position, const scan::Params& params) {
  if (id.empty()) co_return Invalid("id", "is required");
  if (!scan::HasRelations(list.query())) {
    worklist::SealedItem item;
    item.set_id(id);
    co_return item;
  }
  const int from = std::min(position.value_or(0), worklist::kMaxItems);
  CO_ASSIGN_OR_RETURN(auto items, co_await engine.worklists.ReadItems(
                                      list, from, position ? from + 1 : worklist::kMaxItems));
  std::erase_if(items, [&](const auto& item) {
    return item.id() != id || !scan::HasAll(item.params(), params);
  });
  if (items.size() == 1) co_return items[0];
  if (items.empty()) co_return Error(v1::ERROR_REASON_WRONG_STATE, "the worklist has no such item");
  co_return Invalid(
      "id", StrCat("names ", Counted(std::ssize(items), "item"),
                   "; tell which by its claim_token for a receipt, or its params to settle it"));
}

Result<v1::Item> Decide(Engine& engine, const Call& call, const Worklist& list,
                        const worklist::SealedItem& item, const Decision& decision) {
  for (int attempt = 0; attempt < kMaxSwaps; ++attempt) {
    CO_ASSIGN_OR_RETURN(store::Rows read, co_await engine.worklists.ReadRows(list, {item}));
    worklist::Row& row = read.rows[0];
    CO_ASSIGN_OR_RETURN(row.entry, decision(row.entry));
    CO_ASSIGN_OR_RETURN(const bool swapped,
                        co_await engine.worklists.Apply({store::WorklistStore::EntryChange(
                            list, row, read.bytes[0], call.settings->receipt_retention)}));
    row.item.set_version(row.entry.version());
    if (swapped) co_return worklist::ViewOf(list, row, absl::Now());
  }
  co_return Contended();
}

}  // namespace

absl::Status Contended() {
  return Error(v1::ERROR_REASON_STORE_UNAVAILABLE, "the worklist kept changing; repeat the call");
}

Result<store::Seen<Worklist>> LoadWorklist(Engine& engine, const std::string& id) {
  CO_ASSIGN_OR_RETURN(auto seen, co_await engine.worklists.Load(id));
  // All of a job's worklists must agree on its keys, whenever each was sealed.
  const auto source = engine.settings->sources.find(seen.value.view().source());
  if (source != engine.settings->sources.end()) worklist::UpdateScope(seen.value, *source->second);
  co_return seen;
}

Result<store::Seen<Worklist>> LoadWorklistFor(Engine& engine, const Call& call,
                                              const std::string& id,
                                              access::Permission permission) {
  CO_ASSIGN_OR_RETURN(auto seen, co_await LoadWorklist(engine, id));
  const Worklist& list = seen.value;
  CO_RETURN_IF_ERROR(
      access::Authorize(call.caller, list.owner(), permission, store::WorklistNotFound()));
  if (permission == access::Permission::kReview && !call.caller.Has(access::Role::kApprover)) {
    CO_RETURN_IF_ERROR(CheckStillAllowed(engine, list.owner(), list.query()));
  }
  co_return seen;
}

Result<v1::ItemCounts> CountItems(Engine& engine, const Worklist& list) {
  CO_ASSIGN_OR_RETURN(const auto progress, co_await engine.worklists.ReadProgress(list));
  const auto& unsettled = progress.value.unsettled();
  CO_ASSIGN_OR_RETURN(const store::Rows read, co_await engine.worklists.ReadRows(
                                                  list, {unsettled.begin(), unsettled.end()}));
  co_return worklist::CountsOf(list, progress.value, read.rows, absl::Now());
}

Result<v1::Worklist> ViewFor(Engine& engine, const Call& call, const Worklist& list) {
  v1::Worklist view = list.view();
  CO_ASSIGN_OR_RETURN(*view.mutable_counts(), co_await CountItems(engine, list));
  view.set_approval_reason(worklist::ApprovalReason(view));
  view.set_principal(list.owner().principal());
  view.set_text(worklist::Describe(view));
  if (!call.caller.Has(access::Role::kApprover) &&
      !SeesContents(engine, call, list.owner(), list.query()))
    worklist::HideIds(view);
  co_return view;
}

Result<std::string> ActionTaken(Engine& engine, const scan::Scan& scan) {
  std::vector<v1::ItemCounts> counts;
  bool some_expired = false;
  for (const std::string& id : scan.worklist_ids()) {
    const auto list = co_await LoadWorklist(engine, id);
    if (ReasonOf(list.status()) == v1::ERROR_REASON_WORKLIST_NOT_FOUND) {
      some_expired = true;
      continue;
    }
    CO_RETURN_IF_ERROR(list.status());
    CO_ASSIGN_OR_RETURN(counts.emplace_back(), co_await CountItems(engine, list->value));
  }
  co_return worklist::DescribeAction(counts, some_expired);
}

Result<v1::GetWorklistResponse> GetWorklist(Engine& engine, const Call& call,
                                            const v1::GetWorklistRequest& request) {
  CO_ASSIGN_OR_RETURN(const auto list, co_await LoadWorklistFor(engine, call, request.worklist_id(),
                                                                access::Permission::kWatch));
  v1::GetWorklistResponse response;
  CO_ASSIGN_OR_RETURN(*response.mutable_worklist(), co_await ViewFor(engine, call, list.value));
  co_return response;
}

Result<v1::ListItemsResponse> ListItems(Engine& engine, const Call& call,
                                        const v1::ListItemsRequest& request) {
  if (!v1::ItemState_IsValid(request.state())) co_return Invalid("state", "must be an ItemState");
  const std::string listing = StrCat("items ", request.worklist_id(), " ", request.state());
  CO_ASSIGN_OR_RETURN(const int size, ListingSize(request.page_size()));
  CO_ASSIGN_OR_RETURN(int next, ReadPageIndex(listing, request.page_token()));
  CO_ASSIGN_OR_RETURN(const auto seen, co_await LoadWorklistFor(engine, call, request.worklist_id(),
                                                                access::Permission::kReview));
  const Worklist& list = seen.value;
  next = std::min(next, list.view().counts().total());
  CO_ASSIGN_OR_RETURN(auto items,
                      co_await engine.worklists.ReadItems(
                          list, next, next + (request.state() == 0 ? size : kItemsPerSearch)));
  CO_ASSIGN_OR_RETURN(const store::Rows read,
                      co_await engine.worklists.ReadRows(list, std::move(items)));

  v1::ListItemsResponse response;
  size_t bytes = 0;
  for (const worklist::Row& row : read.rows) {
    if (response.items_size() == size) break;
    v1::Item item = worklist::ViewOf(list, row, absl::Now());
    const bool wanted = request.state() == 0 || item.state() == request.state();
    if (wanted) bytes += item.ByteSizeLong();
    if (bytes > kMaxListingBytes) break;
    ++next;
    if (!wanted) continue;
    *response.add_items() = std::move(item);
  }
  if (next < list.view().counts().total())
    response.set_next_page_token(PageToken(listing, StrCat(next)));
  co_return response;
}

Result<v1::ApproveWorklistResponse> ApproveWorklist(Engine& engine, const Call& call,
                                                    const v1::ApproveWorklistRequest& request) {
  CO_RETURN_IF_ERROR(worklist::CheckDecisionNote(request.note()));
  for (int attempt = 0; attempt < kMaxSwaps; ++attempt) {
    CO_ASSIGN_OR_RETURN(auto list, co_await LoadWorklistFor(engine, call, request.worklist_id(),
                                                            access::Permission::kApprove));
    const bool approves = worklist::Approve(list.value, call.caller.Name(), request.note());
    if (approves) {
      CO_ASSIGN_OR_RETURN(const bool swapped, co_await engine.worklists.Replace(list));
      if (!swapped) continue;
      std::ignore =
          co_await engine.worklist_index.Put(list.value);  // Or else the next listing does.
      io::LogAudit("worklist approved", {{"worklist_id", request.worklist_id()},
                                         {"scan_id", list.value.view().scan_id()},
                                         {"principal", call.caller.Name()},
                                         {"tenant", call.principal().tenant},
                                         {"trace_id", TraceIdOf(call.traceparent)}});
    }
    v1::ApproveWorklistResponse response;
    response.set_already_approved(!approves);
    CO_ASSIGN_OR_RETURN(*response.mutable_worklist(), co_await ViewFor(engine, call, list.value));
    co_return response;
  }
  co_return Contended();
}

// Taken even if the source has since been revoked: what was done must go on record.
Result<v1::FileReceiptResponse> FileReceipt(Engine& engine, const Call& call,
                                            const v1::FileReceiptRequest& request) {
  CO_ASSIGN_OR_RETURN(const auto list, co_await LoadWorklistFor(engine, call, request.worklist_id(),
                                                                access::Permission::kUse));
  CO_ASSIGN_OR_RETURN(const auto item,
                      co_await FindItem(engine, list.value, request.id(),
                                        worklist::PositionIn(request.claim_token()), {}));
  v1::FileReceiptResponse response;
  CO_ASSIGN_OR_RETURN(*response.mutable_item(),
                      co_await Decide(engine, call, list.value, item, [&](const Entry& entry) {
                        return worklist::FileReceipt(entry, request, call.caller.Name(),
                                                     absl::Now());
                      }));
  co_return response;
}

Result<v1::SettleItemResponse> SettleItem(Engine& engine, const Call& call,
                                          const v1::SettleItemRequest& request) {
  CO_ASSIGN_OR_RETURN(const auto list, co_await LoadWorklistFor(engine, call, request.worklist_id(),
                                                                access::Permission::kSettle));
  CO_ASSIGN_OR_RETURN(const auto item, co_await FindItem(engine, list.value, request.id(),
                                                         std::nullopt, request.params()));
  v1::SettleItemResponse response;
  CO_ASSIGN_OR_RETURN(*response.mutable_item(),
                      co_await Decide(engine, call, list.value, item, [&](const Entry& entry) {
                        return worklist::Settle(list.value, entry, request, call.caller.Name(),
                                                absl::Now());
                      }));
  io::LogAudit("item settled", {{"worklist_id", request.worklist_id()},
                                {"scan_id", list.value.view().scan_id()},
                                {"idempotency_key", response.item().idempotency_key()},
                                {"principal", call.caller.Name()},
                                {"tenant", call.principal().tenant},
                                {"trace_id", TraceIdOf(call.traceparent)}});
  co_return response;
}

}  // namespace pagewarden::engine
