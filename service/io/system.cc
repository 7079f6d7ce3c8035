#include "service/io/system.h"

#include <sched.h>
#include <sodium.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"

namespace pagewarden::io {
namespace {

// Reads the file only if it has changed since this thread last did.
absl::StatusOr<std::string> ReadCachedFile(const std::string& path) {
  struct Copy {
    std::tuple<dev_t, ino_t, absl::Time> version;
    std::string text;
  };
  thread_local std::map<std::string, Copy> copies;
  // A file's times are coarse, so one that is this fresh could change again unseen.
  constexpr absl::Duration kSettled = absl::Seconds(2);

  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return ReadFile(path);
  const absl::Time changed = absl::TimeFromTimespec(file.st_ctim);
  const std::tuple version(file.st_dev, file.st_ino, changed);
  if (const auto copy = copies.find(path); copy != copies.end() && copy->second.version == version)
    return copy->second.text;
  auto text = ReadFile(path);
  if (text.ok() && absl::Now() - changed > kSettled) copies[path] = {version, *text};
  return text;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes) {
  const auto failure = [&path](const std::string& why) {
    return absl::FailedPreconditionError(StrCat("cannot read ", Printable(path), ": ", why));
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return failure(std::strerror(errno));
  std::string text;
  std::array<char, 16384> block;
  while (std::feof(file.get()) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) return failure(std::strerror(errno));
    if (text.size() > max_bytes) {
      return failure(
          StrCat("it is past the limit of ", Grouped(static_cast<int64_t>(max_bytes)), " bytes"));
    }
  }
  return text;
}

absl::StatusOr<std::string> ReadSecret(const source::Secret& secret) {
  if (secret.kind == source::Secret::Kind::kLiteral) return secret.name;
  std::string what = "the environment variable " + Printable(secret.name);
  std::string value;
  if (secret.kind == source::Secret::Kind::kFile) {
    const auto text = ReadCachedFile(secret.name);
    if (!text.ok()) return text.status();
    what = "the file " + Printable(secret.name);
    value = std::string(absl::StripPrefix(*text, "\xEF\xBB\xBF"));
  } else if (const char* text = std::getenv(secret.name.c_str())) {
    value = text;
  } else {
    return absl::FailedPreconditionError(what + " is not set");
  }
  value.erase(value.find_last_not_of("\r\n") + 1);
  if (value.empty()) return absl::FailedPreconditionError(what + " is empty");
  if (!secret.has_lines && value.find_first_of(std::string("\r\n\0", 3)) != std::string::npos) {
    return absl::FailedPreconditionError(what + " must hold one line of text");
  }
  return value;
}

std::optional<int64_t> MemoryLimit() {
  constexpr int64_t kUnlimited = int64_t{1} << 60;  // Version 1 has a huge number for none.
  int64_t lowest = kUnlimited;
  const auto heed = [&lowest](const std::string& file) {
    int64_t limit = 0;
    if (absl::SimpleAtoi(ReadFile(file).value_or(""), &limit)) lowest = std::min(lowest, limit);
  };
  heed("/sys/fs/cgroup/memory/memory.limit_in_bytes");
  heed("/sys/fs/cgroup/memory.max");
  for (string_view line : absl::StrSplit(ReadFile("/proc/self/cgroup").value_or(""), '\n')) {
    if (!absl::ConsumePrefix(&line, "0::")) continue;
    for (std::filesystem::path group = std::string(line); group.has_relative_path();
         group = group.parent_path())
      heed(StrCat("/sys/fs/cgroup", group.string(), "/memory.max"));
  }
  return lowest < kUnlimited ? std::optional(lowest) : std::nullopt;
}

int CoreCount() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  randombytes_buf(bytes.data(), count);
  return bytes;
}

std::string RandomHex(size_t bytes) { return absl::BytesToHexString(RandomBytes(bytes)); }

}  // namespace pagewarden::io
