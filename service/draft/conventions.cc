#include "service/draft/conventions.h"

#include <re2/re2.h>

#include <vector>

#include "absl/strings/ascii.h"

namespace pagewarden::draft {
namespace {

std::string Letters(string_view name) {
  std::string letters;
  for (const char letter : name) {
    if (absl::ascii_isalnum(letter)) letters += absl::ascii_tolower(letter);
  }
  return letters;
}

}  // namespace

std::span<const string_view> NamesOf(Part part) {
  // In the order of Part.
  static const std::vector<std::vector<string_view>> kNames = {
      {"data", "items", "results", "records", "value", "values", "entries", "edges", "nodes",
       "resources", "hits", "content"},
      {"id", "uuid", "uid", "guid", "gid", "key", "sha", "uri", "arn", "number", "slug",
       "full_name", "login", "name", "url"},
      {"next", "next_cursor", "next_page_token", "next_token", "next_url", "next_link",
       "@odata.nextLink", "next_page_url", "nextRecordsUrl", "next_page", "continue",
       "continuation_token", "continuation", "end_cursor", "after_cursor", "next_marker", "after",
       "cursor"},
      {"has_more", "has_next", "has_next_page", "more"},
      {"is_last", "last_page", "done"},
      {"total_count", "total", "total_results", "total_size", "total_items", "total_elements",
       "total_records", "@odata.count", "count"},
      {"limit", "per_page", "page_size", "pageSize", "n", "size", "maxResults", "max_results",
       "count", "$top", "page[size]", "first"},
      {"cursor", "page_token", "pageToken", "next_token", "continue", "after", "start_cursor",
       "continuation_token", "marker", "page[after]", "next"},
      {"starting_after", "after", "after_id", "since_id", "since"},
      {"offset", "skip", "start", "startAt", "$skip", "start_index", "page[offset]"},
      {"page", "page_number", "page[number]"},
  };
  return kNames.at(static_cast<size_t>(part));
}

std::optional<size_t> RankAs(Part part, string_view name) {
  const std::string letters = Letters(name);
  const std::span<const string_view> names = NamesOf(part);
  for (size_t i = 0; i < names.size(); ++i) {
    if (Letters(names[i]) == letters) return i;
  }
  return std::nullopt;
}

bool IsPagingParam(string_view name) {
  return RankAs(Part::kSizeParam, name) || RankAs(Part::kTokenParam, name) ||
         RankAs(Part::kOffsetParam, name) || RankAs(Part::kPageParam, name) ||
         name == "starting_after" || name == "after_id";
}

bool LooksSecret(string_view name) {
  static const RE2 kSecret(
      ".*(key|token|secret|password|passwd|signature|credential|authorization)|auth|sig|code|jwt|"
      "pass");
  return !IsPagingParam(name) && RE2::FullMatch(Letters(name), kSecret);
}

bool IsHarmlessHeader(string_view name) {
  static const RE2 kHarmless(
      "accept|acceptlanguage|contenttype|useragent|prefer|consistencylevel|.*(version|beta)");
  return RE2::FullMatch(Letters(name), kHarmless);
}

}  // namespace pagewarden::draft
