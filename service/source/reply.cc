#include "service/source/reply.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"

namespace pagewarden::source {
namespace {

std::optional<double> Seconds(const std::string& text) {
  double seconds = 0;
  if (!absl::SimpleAtod(text, &seconds) || !std::isfinite(seconds) || seconds < 0) {
    return std::nullopt;
  }
  return seconds;
}

Meaning MeaningOfStatus(const Reply& reply, bool continuing) {
  switch (reply.status()) {
    case 200:
    case 204:
    case 206:
      return Meaning::kPage;
    case 301:
    case 302:
    case 303:
    case 307:
    case 308:
      return Meaning::kRedirect;
    case 202:
    case 408:
      return Meaning::kTransient;
    case 401:
      return Meaning::kDenied;
    case 403:
      return reply.headers().Get("Retry-After") ||
                     reply.headers().Get("x-ratelimit-remaining") == "0"
                 ? Meaning::kRateLimited
                 : Meaning::kDenied;
    case 410:
      return continuing ? Meaning::kCursorExpired : Meaning::kRejected;
    case 429:
      return Meaning::kRateLimited;
    default:
      return reply.status() / 100 == 5 ? Meaning::kTransient : Meaning::kRejected;
  }
}

}  // namespace

Scalar Found::scalar() const {
  Scalar scalar = TextScalar(text);
  scalar.set_bare(type != json::Type::kString);
  return scalar;
}

Reply::Reply(Url url, http::Response response, std::shared_ptr<const Source> reader)
    : url_(std::move(url)), response_(std::move(response)), reader_(std::move(reader)) {}

const absl::StatusOr<json::Document>& Reply::document() const {
  if (document_) return *document_;
  const std::string encoding = headers().Get("Content-Encoding").value_or("identity");
  if (reader_ && !reader_->shows_truncation && !absl::EqualsIgnoreCase(encoding, "identity")) {
    return document_.emplace(
        absl::InvalidArgumentError("the body has a Content-Encoding, which was not asked for and "
                                   "could hide a cut between rows"));
  }
  document_ =
      reader_ ? reader_->decoder(response_, *reader_) : json::Document::Parse(response_.body);
  return *document_;
}

Found Reply::Read(const Place& place) const {
  if (place.kind == Place::Kind::kBody) {
    const json::Value value = root().At(place.path);
    return {value.type(), std::string(value.text()), value.is_text_or_number()};
  }
  // A proxy may repeat a line, and "50, 50" is no total.
  std::vector<string_view> lines = headers().Each(place.name);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());
  return lines.empty() ? Found{} : Found{json::Type::kString, absl::StrJoin(lines, ", "), true};
}

bool Matches(const ResponseRule& rule, const Reply& reply) {
  if (!rule.statuses.empty() && std::ranges::count(rule.statuses, reply.status()) == 0) {
    return false;
  }
  if (!rule.at) return true;
  const Found found = reply.Read(*rule.at);
  if (rule.exists) return found.exists() == *rule.exists;
  if (found.type == json::Type::kMissing) return false;
  const auto fits = [&rule](string_view text) {
    return rule.equals ? text == *rule.equals
                       : RE2::PartialMatch({text.data(), text.size()}, *rule.matches);
  };
  // One line of a header is enough to withhold a claim, but not to end a scan.
  const bool by_line = rule.at->kind == Place::Kind::kHeader && rule.means != Meaning::kEnd;
  return fits(found.text) ||
         (by_line && std::ranges::any_of(reply.headers().Each(rule.at->name), fits));
}

const ResponseRule* DecidingRule(const Source& source, const Reply& reply) {
  const Meaning by_status = MeaningOfStatus(reply, /*continuing=*/true);
  for (const ResponseRule& rule : source.responses) {
    // "No token means the end" must not turn a 500 into an ending: that takes the status by name.
    const bool ends_on_failure = rule.means == Meaning::kEnd && rule.statuses.empty() &&
                                 by_status != Meaning::kPage &&
                                 (rule.exists == false || by_status != Meaning::kRejected);
    if (!ends_on_failure && Matches(rule, reply)) return &rule;
  }
  return nullptr;
}

Meaning Classify(const Source& source, const Reply& reply, bool continuing) {
  const ResponseRule* rule = DecidingRule(source, reply);
  return rule != nullptr ? rule->means : MeaningOfStatus(reply, continuing);
}

std::optional<absl::Duration> RequestedWait(const Reply& reply, bool rate_limited, absl::Time now) {
  const auto bounded = [](absl::Duration wait) {
    return std::clamp(wait, absl::ZeroDuration(), absl::Hours(24 * 365));
  };
  if (const auto header = reply.headers().Get("Retry-After")) {
    if (const auto seconds = Seconds(*header)) return bounded(absl::Seconds(*seconds));
    absl::Time date;
    if (absl::ParseTime("%a, %d %b %Y %H:%M:%S GMT", *header, &date, nullptr)) {
      return bounded(date - now);
    }
  }
  const auto reset = Seconds(reply.headers().Get("x-ratelimit-reset").value_or(""));
  if (!rate_limited || !reset) return std::nullopt;
  // Some providers count in milliseconds. In seconds, this would be the year 5138.
  constexpr double kLeastMillis = 1e11;
  const absl::Duration wait =
      absl::UnixEpoch() + absl::Seconds(*reset / (*reset < kLeastMillis ? 1 : 1000)) - now;
  return wait > absl::ZeroDuration() ? std::optional(bounded(wait)) : std::nullopt;
}

}  // namespace pagewarden::source
