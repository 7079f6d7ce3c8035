#include "service/scan/memory.h"

namespace pagewarden::scan {
namespace {

Mark MarkAt(const std::string& bytes, size_t offset) {
  Mark mark{};
  bytes.copy(mark.data(), mark.size(), offset);
  return mark;
}

}  // namespace

bool Memory::Learn(const std::string& lesson) {
  stored::v1::Lesson parsed;
  if (!parsed.ParseFromString(lesson)) return false;
  for (size_t at = 0; at < parsed.digests().size(); at += sizeof(Mark)) {
    marks_.insert(MarkAt(parsed.digests(), at));
  }
  for (const stored::v1::SeenVersion& seen : parsed.versions()) {
    versions_[MarkAt(seen.id_digest(), 0)] = seen.version();
  }
  if (!parsed.held().empty()) held_.Swap(parsed.mutable_held());
  chain_ = Digest({chain_, lesson});
  ++lessons_;
  return true;
}

void Learner::Expect(size_t count) {
  fresh_.marks_.reserve(count + 1);
  lesson_.mutable_digests()->reserve((count + 1) * sizeof(Mark));
}

bool Learner::Knows(Kind kind, string_view text) const {
  const Mark mark = MarkOf(key_, kind, text);
  return memory_.marks_.contains(mark) || fresh_.marks_.contains(mark);
}

Mark Learner::Foresee(Kind kind, string_view text) const {
  const Mark mark = MarkOf(key_, kind, text);
  memory_.marks_.prefetch(mark);
  return mark;
}

bool Learner::Add(const Mark& mark) {
  if (memory_.marks_.contains(mark) || !fresh_.marks_.insert(mark).second) return false;
  lesson_.mutable_digests()->append(mark.data(), mark.size());
  return true;
}

std::string Learner::VersionOf(string_view id) const {
  const Mark mark = MarkOf(key_, kId, id);
  for (const Memory* memory : {&fresh_, &memory_}) {
    const auto found = memory->versions_.find(mark);
    if (found != memory->versions_.end()) return found->second;
  }
  return "";
}

void Learner::SetVersion(string_view id, string_view version) {
  const Mark mark = MarkOf(key_, kId, id);
  fresh_.versions_[mark] = std::string(version);
  stored::v1::SeenVersion& seen = *lesson_.add_versions();
  seen.set_id_digest(mark.data(), mark.size());
  seen.set_version(std::string(version));
}

void Learner::Keep(Scan& scan, Writes& writes) {
  std::string lesson = lesson_.SerializeAsString();
  if (lesson.empty()) return;
  stored::v1::Log& log = *scan.mutable_log();
  log.set_lessons(log.lessons() + 1);
  log.set_lesson_chain(Digest({log.lesson_chain(), lesson}));
  log.set_bytes(log.bytes() + std::ssize(lesson));
  writes.lessons.push_back(std::move(lesson));
  lesson_.Clear();
}

}  // namespace pagewarden::scan
