#include "service/source/link_header.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "service/base/http.h"

namespace pagewarden::source {
namespace {

bool Skip(string_view& rest, string_view mark) {
  rest = absl::StripLeadingAsciiWhitespace(rest);
  return absl::ConsumePrefix(&rest, mark);
}

string_view TakeUntil(string_view& rest, string_view stops) {
  const string_view taken = rest.substr(0, rest.find_first_of(stops));
  rest.remove_prefix(taken.size());
  return absl::StripAsciiWhitespace(taken);
}

// A quoted string or a bare word. Empty if a quote is left open or stands inside a word.
std::optional<std::string> TakeValue(string_view& rest) {
  if (!Skip(rest, "\"")) {
    const string_view word = TakeUntil(rest, ";,");
    if (word.find_first_of("\"<>") != string_view::npos) return std::nullopt;
    return std::string(word);
  }
  std::string value;
  while (!absl::ConsumePrefix(&rest, "\"")) {
    absl::ConsumePrefix(&rest, "\\");
    if (rest.empty()) return std::nullopt;
    value += rest[0];
    rest.remove_prefix(1);
  }
  return value;
}

// Reads one link's parameters and gives its relations. Empty if they are malformed.
std::optional<std::string> TakeRelations(string_view& rest) {
  std::optional<std::string> relations;
  while (Skip(rest, ";")) {
    const string_view name = TakeUntil(rest, "=;,");
    if (name.empty() && !absl::StartsWith(rest, "=")) continue;
    if (!http::IsToken(name)) return std::nullopt;
    std::optional<std::string> value = "";
    if (Skip(rest, "=")) value = TakeValue(rest);
    if (!value) return std::nullopt;
    // The RFC ignores every rel after the first.
    if (absl::EqualsIgnoreCase(name, "rel") && !relations) relations = value;
  }
  return relations;
}

}  // namespace

absl::StatusOr<std::optional<std::string>> NextLink(string_view header) {
  const absl::Status malformed = absl::InvalidArgumentError("the Link header cannot be parsed");
  std::optional<std::string> next;
  string_view rest = header;
  while (true) {
    while (Skip(rest, ",")) continue;
    if (rest.empty()) return next;
    if (!Skip(rest, "<")) return malformed;
    const string_view target = TakeUntil(rest, ">");
    if (!Skip(rest, ">")) return malformed;
    const auto relations = TakeRelations(rest);
    if (!relations || !(rest.empty() || rest[0] == ',')) return malformed;
    for (const string_view relation : absl::StrSplit(*relations, absl::ByAnyChar(" \t,'"))) {
      if (!absl::EqualsIgnoreCase(relation, "next")) continue;
      if (next && *next != target) {
        return absl::InvalidArgumentError("the Link header has two different next links");
      }
      next = std::string(target);
    }
  }
}

}  // namespace pagewarden::source
