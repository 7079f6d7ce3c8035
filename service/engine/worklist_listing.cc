// ListWorklists.
#include "service/base/listing.h"
#include "service/engine/index_upkeep.h"
#include "service/engine/operations.h"
#include "service/engine/worklists.h"
#include "service/scan/state/owner.h"
#include "service/worklist/permission.h"

namespace pagewarden::engine {

Result<v1::ListWorklistsResponse> ListWorklists(Engine& engine, const Call& call,
                                                const v1::ListWorklistsRequest& request) {
  const std::string name = request.awaits_approval() ? "awaiting worklists" : "worklists";
  CO_ASSIGN_OR_RETURN(const int size, ListingSize(request.page_size()));
  CO_ASSIGN_OR_RETURN(std::string position, ReadPageToken(name, request.page_token()));
  CO_RETURN_IF_ERROR(co_await RequireWholeIndex(engine));
  const store::WorklistIndex::Listing listing{
      call.principal().tenant,
      call.caller.Oversees() ? "" : scan::CallerName(call.caller.AsOwner()),
      request.awaits_approval()};
  CO_ASSIGN_OR_RETURN(const auto entries,
                      co_await engine.worklist_index.Read(listing, position, size + 1));

  v1::ListWorklistsResponse response;
  size_t bytes = 0;
  for (int i = 0; i < std::ssize(entries); ++i) {
    if (i == size || bytes > kMaxListingBytes) {
      response.set_next_page_token(PageToken(name, position));
      break;
    }
    position = entries[i].position;
    const auto seen =
        co_await LoadWorklistFor(engine, call, entries[i].worklist_id, access::Permission::kWatch);
    if (ReasonOf(seen.status()) == v1::ERROR_REASON_STORE_UNAVAILABLE) co_return seen.status();
    if (!seen.ok()) continue;
    if (request.awaits_approval() && !seen->value.view().awaits_approval()) {
      // Its approver's replica did not get to say so.
      CO_RETURN_IF_ERROR(co_await engine.worklist_index.Put(seen->value));
      continue;
    }
    v1::Worklist& view = *response.add_worklists();
    CO_ASSIGN_OR_RETURN(view, co_await ViewFor(engine, call, seen->value));
    worklist::HideIds(view);
    bytes += view.ByteSizeLong();
  }
  CO_ASSIGN_OR_RETURN(const int total, co_await engine.worklist_index.Count(listing));
  response.set_total_size(total);
  co_return response;
}

}  // namespace pagewarden::engine
