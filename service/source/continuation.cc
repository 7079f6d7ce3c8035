#include "service/source/continuation.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "service/source/request.h"

namespace pagewarden::source {
namespace {

Continuation Faulty(std::string detail, v1::StopReason reason = v1::STOP_REASON_INVALID_PAGE) {
  return {.fault = Fault{reason, std::move(detail)}};
}

Continuation TooLong() {
  return Faulty(StrCat("the cursor is past the limit of ", Grouped(kMaxCursorBytes), " bytes"));
}

// A count of pages or records shifts when the collection does, whatever the source declares.
bool IsCount(string_view name, string_view value) {
  std::string letters;
  for (const char letter : name) {
    if (absl::ascii_isalpha(letter)) letters += absl::ascii_tolower(letter);
  }
  static constexpr std::array<string_view, 8> kNames = {
      "page", "offset", "start", "skip", "pagenumber", "pageoffset", "startat", "startindex"};
  return std::ranges::count(kNames, letters) > 0 && !value.empty() &&
         std::ranges::all_of(value, absl::ascii_isdigit);
}

}  // namespace

Continuation ReadToken(const Pagination& pagination, const Reply& reply) {
  const Found token = reply.Read(*pagination.next);
  if (!token.exists()) return {.token_absent = token.type == json::Type::kMissing};
  if (std::ranges::count(pagination.end_values, token.text) > 0) return {};
  if (!token.is_text_or_number) {
    return Faulty(StrCat("the cursor at ", pagination.next->Text(), " is not text or a number"));
  }
  return {.next = token.scalar()};
}

Continuation ContinueWith(const Pagination& pagination, Scalar cursor) {
  if (cursor.text().size() > kMaxCursorBytes) return TooLong();
  const Place& to = *pagination.to;
  if (!CanCarry(to, cursor)) return Faulty("the cursor cannot be written to " + to.Text());
  const bool counts =
      pagination.next && IsCount(to.path.empty() ? to.name : to.path.back(), cursor.text());
  return {.next = std::move(cursor), .counts = counts};
}

Continuation ContinueAt(const Source& source, const Reply& reply, string_view reference,
                        bool rebase) {
  if (reference.size() > kMaxCursorBytes) return TooLong();
  std::optional<Url> url = Url::Parse(reference, reply.url().Text());
  if (!url) return Faulty("the next URL cannot be parsed");
  if (rebase) {
    url->origin = source.url.origin;
  } else if (url->origin != source.url.origin || url->has_user_info) {
    return Faulty("the next URL has user info, or another scheme, host or port than the source",
                  v1::STOP_REASON_UNSAFE_CONTINUATION);
  }
  const bool counts = std::ranges::any_of(
      url->Params(), [](const auto& param) { return IsCount(param.first, param.second); });
  return {.next = TextScalar(url->Text()), .counts = counts};
}

}  // namespace pagewarden::source
