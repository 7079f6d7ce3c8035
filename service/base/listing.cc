#include "service/base/listing.h"

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "service/base/digest.h"

namespace pagewarden {
namespace {

constexpr size_t kCheckBytes = 6;

absl::Status BadToken() {
  return Invalid("page_token", "must be a next_page_token of this same listing");
}

}  // namespace

absl::StatusOr<int> ListingSize(int page_size) {
  if (page_size < 0) return Invalid("page_size", "must be positive, or 0 for the default");
  return page_size == 0 ? 100 : std::min(page_size, 1000);
}

std::string PageToken(string_view listing, string_view position) {
  return absl::WebSafeBase64Escape(
      StrCat(Digest({listing, position}).substr(0, kCheckBytes), position));
}

absl::StatusOr<std::string> ReadPageToken(string_view listing, string_view token) {
  std::string bytes;
  if (token.empty()) return bytes;
  if (!absl::WebSafeBase64Unescape(token, &bytes) || bytes.size() <= kCheckBytes) return BadToken();
  std::string position = bytes.substr(kCheckBytes);
  if (PageToken(listing, position) != token) return BadToken();
  return position;
}

absl::StatusOr<int> ReadPageIndex(string_view listing, string_view token) {
  ASSIGN_OR_RETURN(const std::string position, ReadPageToken(listing, token));
  int index = 0;
  if (!position.empty() && (!absl::SimpleAtoi(position, &index) || index < 0)) return BadToken();
  return index;
}

}  // namespace pagewarden
