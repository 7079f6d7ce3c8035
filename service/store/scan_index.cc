#include "service/store/scan_index.h"

#include "service/base/digest.h"
#include "service/scan/records/record_log.h"
#include "service/scan/report/listing.h"
#include "service/scan/state/owner.h"

namespace pagewarden::store {
namespace {

// How long a stop can go unlisted, if its replica died before entering it.
constexpr absl::Duration kOpenRecheck = absl::Minutes(1);
// The first letter of a scan's id names its shard.
constexpr string_view kShards = "0123456789abcdef";
constexpr int kShardsPerLook = 4;

struct Shard {
  static Shard Named(char letter) { return {"index." + std::string(1, letter)}; }
  static Shard Unmoved() { return {"index"}; }

  std::string listings() const { return KeyOf(tag, "listings"); }
  std::string due() const { return KeyOf(tag, "due"); }
  std::vector<std::string> keys() const { return {listings(), KeyOf(tag, "entries"), due()}; }

  std::string tag;
};

// A member is a listing's prefix, then the start time, then the scan's id.
std::string Prefix(string_view tenant, string_view source, string_view principal,
                   string_view trait) {
  return HexDigest({tenant, source, principal, trait}, 12);
}

std::string PrefixOf(string_view tenant, const v1::ListScansRequest& filter) {
  return Prefix(tenant, filter.source(), filter.principal(), scan::TraitOf(filter));
}

std::string Earliest(const v1::ListScansRequest& filter) {
  return SortableTime(FromProto(filter.since()) + absl::Milliseconds(1) - absl::Nanoseconds(1));
}

Result<std::vector<Reply>> AllReplies(std::vector<Result<Reply>> calls) {
  std::vector<Reply> replies;
  for (absl::StatusOr<Reply>& reply : co_await io::All(std::move(calls))) {
    CO_ASSIGN_OR_RETURN(replies.emplace_back(), std::move(reply));
  }
  co_return replies;
}

std::vector<std::string> TextsOf(const std::vector<Reply>& replies) {
  std::vector<std::string> texts;
  for (const Reply& reply : replies) {
    for (const Reply& item : reply.items) texts.push_back(item.text);
  }
  return texts;
}

}  // namespace

std::string ScanIndex::OwnedBy(const stored::v1::Owner& owner) {
  return scan::CallerName(owner) + " ";
}

Task<absl::Status> ScanIndex::Put(const scan::Scan& scan, bool overrides) {
  const std::vector<std::string> traits = scan::TraitsOf(scan);
  const absl::Time now = absl::Now();
  const absl::Time due = scan::IsOpen(scan) ? std::min(scan::Deadline(scan), now + kOpenRecheck)
                                            : absl::FromUnixMillis(scan.clock().expires());
  // Not at once: a new scan is entered before it is stored.
  std::vector<std::string> args = {scan.id(), StrCat(overrides ? -1 : scan.log().journal_entries()),
                                   Millis(std::max(due - now, absl::Seconds(1)))};
  const std::string position =
      SortableTime(absl::FromUnixMillis(scan.clock().started())) + scan.id();
  for (const std::string& source : {std::string(), scan.query().source()}) {
    for (const std::string& principal :
         {std::string(), scan.owner().principal(), OwnedBy(scan.owner())}) {
      for (const std::string& trait : traits)
        args.push_back(Prefix(scan.owner().tenant(), source, principal, trait) + position);
    }
  }
  co_return (co_await redis_.Eval("index", Shard::Named(scan.id()[0]).keys(), std::move(args)))
      .status();
}

Task<absl::Status> ScanIndex::Remove(const std::string& scan_id) {
  co_return (co_await redis_.Eval("index", Shard::Named(scan_id[0]).keys(), {scan_id, "-1", "0"}))
      .status();
}

Task<absl::Status> ScanIndex::Postpone(const std::string& scan_id) {
  co_return (
      co_await redis_.Run({"ZADD", Shard::Named(scan_id[0]).due(), "NX",
                           StrCat(absl::ToUnixMillis(absl::Now() + absl::Seconds(5))), scan_id}))
      .status();
}

Result<std::vector<std::string>> ScanIndex::TakeDue(int most) {
  std::vector<Result<Reply>> calls;
  calls.reserve(kShardsPerLook);
  for (int i = 0; i < kShardsPerLook; ++i) {
    calls.push_back(redis_.Eval("due",
                                {Shard::Named(kShards[next_shard_++ % kShards.size()]).due()},
                                {Millis(kOpenRecheck), StrCat(most / kShardsPerLook)}));
  }
  CO_ASSIGN_OR_RETURN(const auto replies, co_await AllReplies(std::move(calls)));
  co_return TextsOf(replies);
}

Result<std::vector<ScanIndex::Entry>> ScanIndex::Read(const std::string& tenant,
                                                      const v1::ListScansRequest& filter,
                                                      const Cursor& cursor, int most) {
  const std::string prefix = PrefixOf(tenant, filter);
  const std::string earliest = Earliest(filter);
  const std::string low = "[" + prefix + (cursor.newer ? std::max(cursor.cut, earliest) : earliest);
  const std::string high = "(" + prefix + (cursor.newer ? "~" : cursor.cut);
  std::vector<Result<Reply>> calls;
  for (const char letter : kShards) {
    const std::string key = Shard::Named(letter).listings();
    Command command = cursor.newer ? Command{"ZRANGE", key, low, high, "BYLEX"}
                                   : Command{"ZRANGE", key, high, low, "BYLEX", "REV"};
    command.insert(command.end(), {"LIMIT", "0", StrCat(most)});
    calls.push_back(redis_.Run(command));
  }
  CO_ASSIGN_OR_RETURN(const auto replies, co_await AllReplies(std::move(calls)));
  std::vector<std::string> members = TextsOf(replies);
  std::ranges::sort(members);
  if (!cursor.newer) std::ranges::reverse(members);
  members.resize(std::min<size_t>(members.size(), most));
  std::vector<Entry> entries;
  entries.reserve(members.size());
  for (const std::string& member : members)
    entries.push_back(
        {member.substr(member.size() - (2 * scan::kScanIdBytes)), member.substr(prefix.size())});
  co_return entries;
}

Result<std::vector<int>> ScanIndex::Count(const std::string& tenant,
                                          const std::vector<v1::ListScansRequest>& filters) {
  std::vector<int> counts(filters.size());
  if (filters.empty()) co_return counts;
  std::vector<std::string> args = {Earliest(filters[0])};
  for (const v1::ListScansRequest& filter : filters) args.push_back(PrefixOf(tenant, filter));
  // One at a time, since with many sources each keeps Redis for a while.
  for (const char letter : kShards) {
    CO_ASSIGN_OR_RETURN(const Reply reply,
                        co_await redis_.Eval("count", {Shard::Named(letter).listings()}, args));
    for (size_t i = 0; i < counts.size(); ++i)
      counts[i] += static_cast<int>(reply.items.at(i).integer);
  }
  co_return counts;
}

Result<std::vector<std::string>> ScanIndex::ReadUnmoved(int most) {
  CO_ASSIGN_OR_RETURN(const Reply reply, co_await redis_.Run({"ZRANGE", Shard::Unmoved().due(), "0",
                                                              StrCat(most - 1)}));
  co_return TextsOf({reply});
}

Task<absl::Status> ScanIndex::RemoveUnmoved(const std::string& scan_id) {
  co_return (co_await redis_.Eval("index", Shard::Unmoved().keys(), {scan_id, "-1", "0"})).status();
}

}  // namespace pagewarden::store
