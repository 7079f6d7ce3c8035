// The keys of ranges, the headers of a throttle, and the text of a statement.
#include "service/source/split.h"
#include "service/source/throttle.h"
#include "service/sql/mentions.h"
#include "tests/fuzz/targets.h"

namespace pagewarden::fuzz {
namespace {

void ReadAsKey(const std::string& text) {
  using enum source::Split::Type;
  for (const auto type : {kRfc3339, kDate, kEpochSeconds, kEpochMillis, kInteger}) {
    const auto key = source::ParseKey(type, text);
    if (!key) continue;
    const auto again = source::ParseKey(type, source::FormatKey(type, key->units).text());
    Require(!again || again->units == key->units, "a bound would be sent as another key");
  }
}

void ReadAsThrottle(const std::string& text) {
  const absl::Time now = absl::FromUnixSeconds(1'700'000'000);
  for (const char* name : {"Retry-After", "Retry-After-Ms", "X-RateLimit-Reset", "RateLimit"}) {
    http::Headers headers;
    headers.Add(name, text);
    std::ignore = std::pair(source::HasNoRequestsLeft(headers), source::RetryAfter(headers, now));
    const auto wait = source::TimeToReset(headers, now);
    Require(!wait || *wait > absl::ZeroDuration(), "a reset is in the past");
  }
}

void ReadAsStatement(const std::string& text) {
  const sql::Mentions mentions(text + " stars");
  Require(mentions.Names("Stars"), "a column that is named would not be loaded");
  std::ignore = std::tuple(mentions.NestedNames(), mentions.SimpleSubqueries(),
                           mentions.Subqueries(), mentions.NamesUnqualified("id"),
                           mentions.NamesAfterNotIn("id"), mentions.OrdersById());
}

}  // namespace

void Values(const std::string& input) {
  ReadAsKey(input);
  ReadAsThrottle(input);
  if (IsUtf8(input)) ReadAsStatement(input);
}

}  // namespace pagewarden::fuzz
