#include "service/store/worklist_index.h"

#include "service/base/digest.h"
#include "service/scan/records/record_log.h"
#include "service/scan/state/owner.h"

namespace pagewarden::store {
namespace {

// A member is the time of expiry, then the worklist's id.
std::string KeyFor(const WorklistIndex::Listing& listing) {
  return KeyOf(HexDigest({"worklists", listing.tenant}),
               StrCat(listing.awaits_approval ? "awaiting:" : "all:", HexDigest({listing.caller})));
}

std::string Unexpired() { return "[" + SortableTime(absl::Now()); }

}  // namespace

Task<absl::Status> WorklistIndex::Put(const worklist::Worklist& list) {
  std::vector<std::string> keys;
  for (const bool awaits_approval : {false, true}) {
    for (const std::string& caller : {std::string(), scan::CallerName(list.owner())})
      keys.push_back(KeyFor({list.owner().tenant(), caller, awaits_approval}));
  }
  const absl::Time expires = FromProto(list.view().expire_time());
  const absl::Time now = absl::Now();
  co_return (
      co_await redis_.Eval("enlist", keys,
                           {SortableTime(expires) + list.view().worklist_id(), SortableTime(now),
                            Millis(std::max(expires - now, absl::Milliseconds(1))),
                            StrCat(list.view().awaits_approval() ? keys.size() : keys.size() / 2)}))
      .status();
}

Result<std::vector<WorklistIndex::Entry>> WorklistIndex::Read(const Listing& listing,
                                                              const std::string& position,
                                                              int most) {
  CO_ASSIGN_OR_RETURN(
      const Reply reply,
      co_await redis_.Run({"ZRANGE", KeyFor(listing), position.empty() ? "+" : "(" + position,
                           Unexpired(), "BYLEX", "REV", "LIMIT", "0", StrCat(most)}));
  std::vector<Entry> entries;
  entries.reserve(reply.items.size());
  for (const Reply& member : reply.items)
    entries.push_back(
        {member.text.substr(member.text.size() - (2 * scan::kScanIdBytes)), member.text});
  co_return entries;
}

Result<int> WorklistIndex::Count(const Listing& listing) {
  CO_ASSIGN_OR_RETURN(const Reply reply,
                      co_await redis_.Run({"ZLEXCOUNT", KeyFor(listing), Unexpired(), "+"}));
  co_return static_cast<int>(reply.integer);
}

}  // namespace pagewarden::store
