#include "service/store/scan_store.h"

#include "absl/strings/numbers.h"
#include "service/base/digest.h"
#include "service/io/system.h"
#include "service/scan/records/lookup.h"
#include "service/scan/records/record_log.h"
#include "service/scan/state/owner.h"
#include "service/store/scan_format.h"

namespace pagewarden::store {
namespace {

// The first letter of a field of the log's hash; its number follows.
constexpr char kChunks = 'r';
constexpr char kIdHints = 'h';
constexpr char kDeltas = 'm';
constexpr char kJournal = 'j';
constexpr char kFailedGaps = 'f';
constexpr char kUnprovenGaps = 'u';

std::vector<std::string> KeysOf(const std::string& id) {
  return {KeyOf(id, "scan"), KeyOf(id, "log"), KeyOf(id, "groups")};
}

std::string FieldOf(char log, int64_t index) { return log + StrCat(index); }

absl::Status LogLost() {
  return Error(v1::ERROR_REASON_STATE_LOST,
               "part of the scan's log is missing from Redis or damaged");
}

absl::StatusOr<StoredScan> FromReply(const Reply& reply, Groups groups) {
  const bool has_log = reply.items.at(7).integer == 1;
  if (reply.items[1].is_nil() && !has_log) return ScanNotFound();
  StoredScan stored{.version = reply.items[2].text, .read = {.unread_ref = reply.items[4].text}};
  if (!reply.items[1].is_nil()) RETURN_IF_ERROR(CheckFormat(reply.items[0]));
  if (!DecodeScan(reply.items[6].text, reply.items[1].text, stored.scan))
    return Error(v1::ERROR_REASON_STATE_LOST, "the scan's state is missing from Redis or damaged");
  if (!has_log || stored.version.empty()) return LogLost();
  const std::vector<Reply>& pairs = reply.items.at(8).items;
  for (size_t i = 0; i + 1 < pairs.size(); i += 2) {
    if (!DecodeGroup(pairs[i].text, pairs[i + 1].text, stored.scan)) return LogLost();
  }
  if (groups == Groups::kLoaded && !HasAllGroups(stored.scan)) return LogLost();
  std::ignore = absl::SimpleAtoi(reply.items[3].text, &stored.read.sent);
  if (!absl::SimpleAtoi(reply.items[5].text, &stored.read.confirmed))
    stored.read.confirmed = stored.read.sent;
  return stored;
}

template <typename Message>
absl::StatusOr<std::vector<Message>> Parsed(
    const absl::StatusOr<std::vector<std::string>>& values) {
  RETURN_IF_ERROR(values.status());
  std::vector<Message> messages;
  for (const std::string& value : *values) {
    if (!messages.emplace_back().ParseFromString(value)) return LogLost();
  }
  return messages;
}

std::vector<std::string> ArgumentsOf(const scan::ReadState& read) {
  return {StrCat(read.sent), StrCat(read.confirmed), read.unread_ref};
}

void SetExpiry(scan::Scan& scan, absl::Duration retention) {
  scan.mutable_clock()->set_expires(absl::ToUnixMillis(absl::Now() + retention));
}

}  // namespace

Changes Changes::Of(const scan::Scan& scan, const scan::Writes& writes) {
  Changes changes{.groups = writes.groups};
  const auto append = [&changes](char log, int64_t index, std::string value) {
    changes.log.push_back(FieldOf(log, index));
    changes.log.push_back(std::move(value));
  };
  int64_t index = scan.log().chunks() - std::ssize(writes.chunks);
  for (const scan::Chunk& chunk : writes.chunks) {
    append(kIdHints, index, scan::IdHints(chunk));
    append(kChunks, index++, chunk.Encode());
  }
  index = scan.log().deltas() - std::ssize(writes.deltas);
  for (const std::string& delta : writes.deltas) append(kDeltas, index++, delta);
  index = scan.tree().failed_gaps() - std::ssize(writes.failed);
  for (const v1::Gap& gap : writes.failed) append(kFailedGaps, index++, gap.SerializeAsString());
  index = scan.tree().unproven_gaps() - std::ssize(writes.unproven);
  for (const v1::Gap& gap : writes.unproven)
    append(kUnprovenGaps, index++, gap.SerializeAsString());
  for (const v1::JournalEntry& entry : writes.journal) {
    append(kJournal, entry.sequence() - 1, entry.SerializeAsString());
  }
  return changes;
}

absl::Status ScanNotFound() {
  return Error(v1::ERROR_REASON_SCAN_NOT_FOUND,
               "this caller has no such scan, or it is past its retention");
}

Result<std::string> ScanStore::NameRequest(const stored::v1::Owner& owner,
                                           const std::string& request_id,
                                           const std::string& scan_id, absl::Duration retention) {
  const std::string key =
      KeyOf(HexDigest({owner.tenant(), scan::CallerName(owner), request_id}), "request");
  CO_ASSIGN_OR_RETURN(const Reply earlier, co_await redis_.Run({"SET", key, scan_id, "NX", "GET",
                                                                "PX", Millis(retention)}));
  co_return earlier.is_nil() ? scan_id : earlier.text;
}

Result<bool> ScanStore::Create(scan::Scan& scan, absl::Duration retention) {
  retention = scan::RetentionOf(scan, retention);
  SetExpiry(scan, retention);
  scan.set_format(FormatFor(scan));
  CO_ASSIGN_OR_RETURN(
      const Reply reply,
      co_await redis_.Eval("create", KeysOf(scan.id()),
                           {StrCat(scan.format()), EncodeState(scan), io::RandomHex(8),
                            Millis(retention), EncodeFrozen(scan)},
                           Durability::kReplicated));
  co_return reply.integer == 1;
}

Result<StoredScan> ScanStore::Load(const std::string& id, Groups groups) {
  if (!scan::IsId(id)) co_return ScanNotFound();
  CO_ASSIGN_OR_RETURN(
      const Reply reply,
      co_await redis_.Eval("load", KeysOf(id), {groups == Groups::kLoaded ? "1" : "0"}));
  co_return FromReply(reply, groups);
}

Result<std::optional<StoredScan>> ScanStore::Acquire(const std::string& id, const Lease& lease) {
  // Replicated, so that a primary which has lost its replicas fails here and not after a charge.
  CO_ASSIGN_OR_RETURN(const Reply reply, co_await redis_.Eval("acquire", KeysOf(id),
                                                              {lease.holder, Millis(lease.length)},
                                                              Durability::kReplicated));
  if (reply.is_nil()) co_return std::optional<StoredScan>();
  CO_ASSIGN_OR_RETURN(StoredScan stored, FromReply(reply, Groups::kLoaded));
  stored.taken_over = reply.items.at(9).integer == 1;
  co_return std::optional(std::move(stored));
}

Result<std::string> ScanStore::Renew(const std::string& id, const Lease& lease) {
  CO_ASSIGN_OR_RETURN(
      const Reply reply,
      co_await redis_.Eval("renew", KeysOf(id), {lease.holder, Millis(lease.length)}));
  co_return reply.text;
}

// Redis serves nobody else while it takes a script's arguments, which is about 5 ms a megabyte.
Result<bool> ScanStore::WriteAhead(const std::string& scan_id, std::string& version,
                                   std::vector<std::string>& log, const std::string& holder) {
  constexpr size_t kBatchBytes = 400'000;
  size_t written = 0;
  for (size_t end = 0, bytes = 0; end + 2 < log.size();) {
    bytes += log[end + 1].size();
    end += 2;
    if (bytes + log[end + 1].size() <= kBatchBytes) continue;
    const std::string next_version = io::RandomHex(8);
    std::vector<std::string> args = {holder, version, next_version};
    while (written < end) args.push_back(std::move(log[written++]));
    CO_ASSIGN_OR_RETURN(const Reply reply,
                        co_await redis_.Eval("write_ahead", KeysOf(scan_id), std::move(args)));
    if (reply.integer != 1) co_return false;
    version = next_version;
    bytes = 0;
  }
  log.erase(log.begin(), log.begin() + static_cast<ptrdiff_t>(written));
  co_return true;
}

Result<bool> ScanStore::Commit(scan::Scan& scan, std::string& version, Changes changes,
                               const Lease& lease, absl::Duration retention) {
  CO_ASSIGN_OR_RETURN(const bool can_commit,
                      co_await WriteAhead(scan.id(), version, changes.log, lease.holder));
  if (!can_commit) co_return false;
  retention = scan::RetentionOf(scan, retention);
  SetExpiry(scan, retention);
  reduce::ChangedGroups& groups = changes.groups;
  const std::string frozen = UpgradeFormat(scan, groups) ? EncodeFrozen(scan) : "";
  const std::string next_version = io::RandomHex(8);
  std::vector<std::string> args = {lease.holder,      Millis(lease.length), version, next_version,
                                   EncodeState(scan), Millis(retention),    frozen};
  std::ranges::move(changes.read ? ArgumentsOf(*changes.read) : std::vector<std::string>(3),
                    std::back_inserter(args));
  if (scan.format() != 2) groups.clear();
  args.push_back(StrCat(groups.size()));
  for (const auto& [aggregate, group] : groups) {
    args.push_back(GroupField(aggregate, group));
    args.push_back(scan.tally().aggregates(aggregate).groups().at(group).SerializeAsString());
  }
  std::ranges::move(changes.log, std::back_inserter(args));

  CO_ASSIGN_OR_RETURN(
      const Reply reply,
      co_await redis_.Eval("commit", KeysOf(scan.id()), std::move(args), Durability::kReplicated));
  if (reply.integer == 1) version = next_version;
  co_return reply.integer == 1;
}

Result<std::string> ScanStore::RunOfRedis(const std::string& id) {
  co_return co_await redis_.Info(KeyOf(id, "scan"), "server", "run_id");
}

Task<absl::Status> ScanStore::NoteRead(const std::string& id, const scan::ReadState& read) {
  co_return (co_await redis_.Eval("deliver", {KeyOf(id, "scan")}, ArgumentsOf(read))).status();
}

Result<std::vector<scan::Chunk>> ScanStore::ReadChunks(const std::string& id, int from, int to) {
  CO_ASSIGN_OR_RETURN(const auto values, co_await ReadLog(id, kChunks, from, to));
  std::vector<scan::Chunk> chunks;
  for (const std::string& value : values) {
    auto chunk = scan::Chunk::Decode(value);
    if (!chunk) co_return LogLost();
    chunks.push_back(*std::move(chunk));
  }
  co_return chunks;
}

Result<std::vector<v1::JournalEntry>> ScanStore::ReadJournal(const std::string& id, int from,
                                                             int to) {
  co_return Parsed<v1::JournalEntry>(co_await ReadLog(id, kJournal, from, to));
}

Result<std::vector<v1::Gap>> ScanStore::ReadFailedGaps(const std::string& id, int from, int to) {
  co_return Parsed<v1::Gap>(co_await ReadLog(id, kFailedGaps, from, to));
}

Result<std::vector<v1::Gap>> ScanStore::ReadUnprovenGaps(const std::string& id, int from, int to) {
  co_return Parsed<v1::Gap>(co_await ReadLog(id, kUnprovenGaps, from, to));
}

Result<std::vector<std::string>> ScanStore::ReadEncodedChunks(const std::string& id, int from,
                                                              int to) {
  return ReadLog(id, kChunks, from, to);
}

Result<std::vector<std::string>> ScanStore::ReadDeltas(const scan::Scan& scan, int from) {
  constexpr int64_t kBatchBytes = 2'000'000;
  const stored::v1::Log& log = scan.log();
  const int64_t count = std::clamp<int64_t>(kBatchBytes * log.deltas() / (log.bytes() + 1), 1, 200);
  return ReadLog(scan.id(), kDeltas, from, std::min(from + static_cast<int>(count), log.deltas()));
}

Result<std::vector<std::string>> ScanStore::ReadIdHints(const std::string& id, int from, int to) {
  return ReadLog(id, kIdHints, from, to);
}

Result<std::vector<std::string>> ScanStore::ReadLog(const std::string& id, char log, int from,
                                                    int to) {
  std::vector<std::string> values;
  if (from >= to) co_return values;
  Command command = {"HMGET", KeyOf(id, "log")};
  for (int index = from; index < to; ++index) command.push_back(FieldOf(log, index));
  CO_ASSIGN_OR_RETURN(Reply reply, co_await redis_.Run(command));
  for (Reply& item : reply.items) {
    if (item.is_nil()) co_return LogLost();
    values.push_back(std::move(item.text));
  }
  co_return values;
}

}  // namespace pagewarden::store
