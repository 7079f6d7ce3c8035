#include "service/scan/state/working_set.h"

namespace pagewarden::scan {
namespace {

constexpr size_t kPartBytes = 16'384 * sizeof(Mark);

Mark MarkAt(const std::string& bytes, size_t offset) {
  Mark mark{};
  bytes.copy(mark.data(), mark.size(), offset);
  return mark;
}

}  // namespace

bool WorkingSet::Replay(const std::string& delta) {
  stored::v1::Delta parsed;
  if (!parsed.ParseFromString(delta)) return false;
  Take(std::move(parsed), delta);
  return true;
}

void WorkingSet::Append(stored::v1::Delta delta, Scan& scan, Writes& writes) {
  for (std::string& digests = *delta.mutable_digests(); digests.size() > kPartBytes;) {
    stored::v1::Delta part;
    part.set_digests(digests.substr(digests.size() - kPartBytes));
    digests.resize(digests.size() - kPartBytes);
    AppendWhole(std::move(part), scan, writes);
  }
  if (scan.format() == 2 && !delta.held().empty()) {
    size_t bytes = 0;
    for (stored::v1::Record& record : Records(std::move(*delta.mutable_held()))) {
      if (bytes >= kPartBytes) {
        stored::v1::Delta part;
        part.set_walk(delta.walk());
        part.set_held_continues(delta.held_continues());
        part.mutable_held()->Swap(delta.mutable_held());
        AppendWhole(std::move(part), scan, writes);
        delta.set_held_continues(true);
        bytes = 0;
      }
      bytes += record.ByteSizeLong();
      *delta.add_held() = std::move(record);
    }
  }
  AppendWhole(std::move(delta), scan, writes);
}

void WorkingSet::AppendWhole(stored::v1::Delta delta, Scan& scan, Writes& writes) {
  std::string bytes = delta.SerializeAsString();
  if (bytes.empty()) return;
  Take(std::move(delta), bytes);
  stored::v1::Log& log = *scan.mutable_log();
  log.set_deltas(deltas_);
  log.set_delta_chain(chain_);
  log.set_bytes(log.bytes() + std::ssize(bytes));
  writes.deltas.push_back(std::move(bytes));
}

string_view WorkingSet::attached(const Walk& walk) const {
  const auto found = attached_.find(walk.number());
  return found == attached_.end() ? string_view() : found->second;
}

void WorkingSet::Take(stored::v1::Delta delta, const std::string& bytes) {
  for (size_t at = 0; at < delta.digests().size(); at += sizeof(Mark))
    marks_.insert(MarkAt(delta.digests(), at));
  for (const stored::v1::SeenVersion& seen : delta.versions())
    versions_[MarkAt(seen.id_digest(), 0)] = seen.version();
  if (delta.held_continues()) {
    for (stored::v1::Record& record : *delta.mutable_held())
      held_[delta.walk()].Add(std::move(record));
  } else if (!delta.held().empty()) {
    held_[delta.walk()].Swap(delta.mutable_held());
  }
  for (const std::string& record : delta.attached()) {
    std::string& so_far = attached_[delta.walk()];
    StrAppend(&so_far, so_far.empty() ? "" : ",", record);
  }
  for (Seed& seed : *delta.mutable_seeds()) seeds_[seed.key()].Swap(&seed);
  if (delta.has_ended()) {
    seeds_.erase(delta.ended());
    held_.erase(delta.walk());
    attached_.erase(delta.walk());
  }
  chain_ = Digest({chain_, bytes});
  ++deltas_;
}

}  // namespace pagewarden::scan
