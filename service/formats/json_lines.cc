#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "service/formats/formats.h"

namespace pagewarden::formats {

absl::StatusOr<json::Document> DecodeJsonLines(const http::Response& response,
                                               const source::Source& source) {
  if (response.status >= 300) return source::DecodeJson(response, source);
  std::string array;
  int number = 0;
  for (const string_view line :
       absl::StrSplit(absl::StripPrefix(response.body, "\xEF\xBB\xBF"), '\n')) {
    ++number;
    if (absl::StripAsciiWhitespace(line).empty()) continue;
    // Each on its own, or two broken lines could make one good value.
    const auto value = json::Document::Parse(line);
    if (!value.ok())
      return Malformed("JSON Lines", StrCat("line ", number, ": ", value.status().message()));
    StrAppend(&array, array.empty() ? "" : ",", value->root().raw());
  }
  return Converted("JSON Lines", "[" + array + "]");
}

}  // namespace pagewarden::formats
