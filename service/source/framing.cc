#include "service/source/framing.h"

#include <re2/re2.h>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace pagewarden::source {

std::string SignOfCut(const Reply& reply) {
  if (reply.status() == 204) return "";
  const int64_t size = std::ssize(reply.body());
  const std::string range = reply.headers().Get("Content-Range").value_or("");
  if (absl::StartsWithIgnoreCase(range, "bytes") &&
      !absl::EqualsIgnoreCase(range, StrCat("bytes 0-", size - 1, "/", size))) {
    return "was only a range of its bytes";
  }
  if (const auto coding = reply.headers().Get("Transfer-Encoding")) {
    if (absl::EqualsIgnoreCase(*coding, "chunked")) return "";
    return "had a Transfer-Encoding other than chunked, which could hide a cut";
  }
  const auto lengths = reply.headers().Get("Content-Length");
  if (!lengths) return "had no Content-Length and was not chunked, so it may have been cut short";
  // Of several, libcurl obeys the last.
  for (const string_view text : absl::StrSplit(*lengths, ',')) {
    int64_t length = 0;
    if (!absl::SimpleAtoi(text, &length) || length != size)
      return "had a Content-Length that was not its length";
  }
  return "";
}

bool RangeEndsEarly(const Reply& reply) {
  static const RE2 kRange(R"(-(\d+)/(\d+)$)");
  int64_t last = 0;
  int64_t total = 0;
  return RE2::PartialMatch(reply.headers().Get("Content-Range").value_or(""), kRange, &last,
                           &total) &&
         last < total - 1;
}

}  // namespace pagewarden::source
