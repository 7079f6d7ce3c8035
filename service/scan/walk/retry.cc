#include "service/scan/walk/retry.h"

#include <cmath>

#include "service/scan/state/stop.h"

namespace pagewarden::scan {
namespace {

constexpr absl::Duration kMaxBackoff = absl::Minutes(1);

// Doubles with each retry, less a jitter of up to half. The scan's own key is the randomness.
absl::Duration Backoff(const Turn& turn, int retries) {
  const absl::Duration full =
      std::min(turn.source().retry.backoff * std::exp2(retries), kMaxBackoff);
  const Mark dice =
      MarkOf(turn.secrets.digest_key(), 'j', StrCat(turn.scan().progress().requests()));
  return full * (1 - static_cast<unsigned char>(dice[0]) / 512.0);
}

struct Failure {
  v1::StopReason reason;
  std::string what;
  int retries;
  int allowed;
  std::optional<absl::Duration> wait;
};

std::optional<v1::Stop> Schedule(const Turn& turn, const Failure& failure,
                                 v1::JournalEntry& entry) {
  const absl::Duration wait =
      absl::Ceil(failure.wait.value_or(Backoff(turn, failure.retries)), absl::Milliseconds(1));
  stored::v1::Attempt& attempt = turn.attempt();
  // Also when the scan stops, so that a prompt resume still waits.
  attempt.set_not_before(absl::ToUnixMillis(turn.now + wait));
  attempt.set_repeats(true);
  if (failure.reason == v1::STOP_REASON_RATE_LIMITED)
    turn.stage().set_not_before(std::max(turn.stage().not_before(), attempt.not_before()));

  const bool has_retries = failure.retries < failure.allowed;
  if (has_retries && turn.now + wait < Deadline(turn.scan())) {
    *entry.mutable_wait() = ToProto(wait);
    entry.set_note(StrCat(failure.what, kToBeRepeated));
    return std::nullopt;
  }
  v1::Stop stop = MakeStop(
      failure.reason, has_retries ? StrCat(failure.what, ", and a wait of ", FormatSpan(wait),
                                           " would pass the deadline")
                                  : StrCat(failure.what, ", after ",
                                           Counted(failure.retries + 1, "attempt"), " at a page"));
  *stop.mutable_retry_after() = ToProto(wait);
  return stop;
}

}  // namespace

std::optional<v1::Stop> RetryThrottled(const Turn& turn, const source::Reply& reply,
                                       v1::JournalEntry& entry) {
  const int retries = turn.attempt().rate_limited_retries();
  turn.attempt().set_rate_limited_retries(retries + 1);
  turn.scan().mutable_progress()->set_throttled(turn.scan().progress().throttled() + 1);
  return Schedule(
      turn,
      {v1::STOP_REASON_RATE_LIMITED, StrCat("upstream throttled the scan with ", reply.status()),
       retries, turn.source().retry.rate_limited, RequestedWait(reply, true, turn.now)},
      entry);
}

std::optional<v1::Stop> RetryFailed(const Turn& turn, const std::string& what,
                                    std::optional<absl::Duration> wait, bool maybe_served,
                                    v1::JournalEntry& entry) {
  if (maybe_served && RisksCursor(turn.scan(), turn.walk)) {
    v1::Stop stop = MakeStop(v1::STOP_REASON_UPSTREAM_UNAVAILABLE, what);
    Forfeit(turn.terms(), stop);
    return stop;
  }
  if (IsDownloading(turn.walk)) {
    // It led to a signed URL, which may not last.
    turn.secrets.clear_redirect();
    turn.attempt().clear_redirects();
  }
  const int retries = turn.attempt().transient_retries();
  turn.attempt().set_transient_retries(retries + 1);
  return Schedule(
      turn,
      {v1::STOP_REASON_UPSTREAM_UNAVAILABLE, what, retries, turn.source().retry.transient, wait},
      entry);
}

std::optional<v1::Stop> WaitPastDeadline(const Scan& scan, absl::Time until, absl::Time now) {
  if (until < Deadline(scan) || until == absl::InfiniteFuture()) return std::nullopt;
  v1::Stop stop = MakeStop(v1::STOP_REASON_RATE_LIMITED,
                           StrCat("the next request must wait ", FormatSpan(until - now),
                                  ", which would pass the deadline"));
  *stop.mutable_retry_after() = ToProto(until - now);
  return stop;
}

}  // namespace pagewarden::scan
