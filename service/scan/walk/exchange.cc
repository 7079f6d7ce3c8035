#include "service/scan/walk/exchange.h"

#include "service/scan/state/budget.h"
#include "service/scan/state/journal.h"
#include "service/scan/state/masker.h"
#include "service/scan/state/pauses.h"
#include "service/scan/state/stop.h"
#include "service/scan/walk/ending.h"
#include "service/scan/walk/export_file.h"
#include "service/scan/walk/export_job.h"
#include "service/scan/walk/paging.h"
#include "service/scan/walk/ranges.h"
#include "service/scan/walk/retry.h"
#include "service/scan/walk/session.h"
#include "service/scan/walk/trial.h"
#include "service/source/continuation.h"

namespace pagewarden::scan {
namespace {

using source::Meaning;
using Verdict = std::optional<v1::Stop>;

constexpr int kMaxRedirects = 5;

std::string Answered(const source::Reply& reply) {
  return StrCat("upstream answered ", reply.status());
}

Verdict FollowRedirect(const Turn& turn, const source::Reply& reply, v1::JournalEntry& entry) {
  stored::v1::Attempt& attempt = turn.attempt();
  const auto rejected = [&](string_view why) {
    return MakeStop(v1::STOP_REASON_UPSTREAM_REJECTED, StrCat(Answered(reply), why));
  };
  const auto location = reply.headers().Get("Location");
  if (!location) return rejected(" with no Location");
  const auto target = source::ContinueAt(turn.source(), reply, *location, /*rebase=*/false);
  if (!target.next) return MakeStop(target.fault->reason, "in a redirect, " + target.fault->detail);

  if (!IsDownloading(turn.walk) &&
      Url::Parse(target.next->text()).value().origin != turn.source().url.origin)
    return MakeStop(v1::STOP_REASON_UNSAFE_CONTINUATION,
                    "only an export's file may be on another origin");
  if ((attempt.method().empty() ? turn.source().method : attempt.method()) != "GET" &&
      reply.status() < 307) {
    return rejected(", which would turn the POST into a GET");
  }
  if (attempt.redirects() == kMaxRedirects) {
    return rejected(StrCat(" after ", kMaxRedirects, " redirects for one page"));
  }
  attempt.set_redirects(attempt.redirects() + 1);
  turn.secrets.set_redirect(target.next->text());
  entry.set_note("redirected");
  return std::nullopt;
}

Verdict OnDenial(const Turn& turn, const Outcome& outcome, v1::JournalEntry& entry) {
  stored::v1::Attempt& attempt = turn.attempt();
  if (!outcome.credential_renewable || attempt.renewed_credential()) {
    return MakeStop(v1::STOP_REASON_UPSTREAM_DENIED,
                    Answered(*outcome.reply) + ": it does not accept the credential for this");
  }
  attempt.set_renewed_credential(true);
  attempt.set_repeats(true);
  entry.set_note("denied; repeating once with a renewed credential");
  return std::nullopt;
}

// For the replies that an export takes in its own way. Empty for the others.
std::optional<Verdict> OnExportReply(const Turn& turn, const Outcome& outcome, Meaning meaning,
                                     const Masker& masker, v1::JournalEntry& entry) {
  const source::Reply& reply = *outcome.reply;
  if (!IsDownloading(turn.walk)) {
    const bool is_accepted =
        reply.is_success() && (meaning == Meaning::kPage || meaning == Meaning::kEnd ||
                               DecidingRule(turn.source(), reply) == nullptr);
    if (is_accepted) return TakeJobReply(turn, reply, masker, entry);
  } else if (outcome.piece.start > 0 ||
             (reply.is_success() && (meaning == Meaning::kPage || meaning == Meaning::kEnd))) {
    Verdict verdict = TakeFilePiece(turn, outcome, /*is_last=*/true);
    entry.set_records_received(turn.attempt().records_streamed());
    return verdict;
  } else if (reply.status() == 416 && !turn.secrets.etag().empty()) {
    turn.secrets.clear_etag();
    entry.set_note("the range was refused; asking for the whole file");
    return Verdict();
  } else if (reply.status() / 100 == 4 && meaning != Meaning::kRateLimited &&
             RenewDownloadUrl(turn, entry)) {
    return Verdict();
  }
  // A job or a file that is gone is not an empty one.
  if (meaning == Meaning::kEnd)
    return Verdict(
        MakeStop(v1::STOP_REASON_UPSTREAM_REJECTED, Answered(reply) + " about the export"));
  return std::nullopt;
}

Verdict OnReply(const Turn& turn, const Outcome& outcome, const Masker& masker,
                v1::JournalEntry& entry) {
  const source::Reply& reply = *outcome.reply;
  const Meaning meaning = Classify(turn.source(), reply, turn.pass().pages() > 0);
  if (turn.terms().is_export()) {
    if (auto taken = OnExportReply(turn, outcome, meaning, masker, entry)) return *std::move(taken);
  }
  const bool opens = SessionCallDue(turn) != nullptr;
  if (opens && (meaning == Meaning::kPage || meaning == Meaning::kEnd ||
                meaning == Meaning::kRedirect || reply.status() == 202)) {
    return TakeOpening(turn, reply, entry);
  }
  switch (meaning) {
    case Meaning::kIncomplete:
      if (opens || turn.terms().is_export() || !reply.is_success()) {
        return MakeStop(v1::STOP_REASON_UPSTREAM_INCOMPLETE,
                        Answered(reply) + ", which the source declares incomplete");
      }
      [[fallthrough]];
    case Meaning::kPage:
    case Meaning::kEnd:
      return TakePage(turn, reply, meaning == Meaning::kEnd, entry);
    case Meaning::kRedirect:
      return FollowRedirect(turn, reply, entry);
    case Meaning::kRateLimited:
      return RetryThrottled(turn, reply, entry);
    case Meaning::kTransient:
      return RetryFailed(turn, Answered(reply), RequestedWait(reply, false, turn.now),
                         /*maybe_served=*/true, entry);
    case Meaning::kDenied:
      return OnDenial(turn, outcome, entry);
    case Meaning::kCursorExpired:
      if (opens) break;
      if (RestartWalk(turn)) return std::nullopt;
      return MakeStop(v1::STOP_REASON_CURSOR_EXPIRED, Answered(reply) + ": the cursor has expired");
    case Meaning::kSnapshotUnavailable:
      return MakeStop(v1::STOP_REASON_SNAPSHOT_UNAVAILABLE,
                      Answered(reply) + ": the snapshot is gone");
    case Meaning::kRejected:
      break;
  }
  if (!opens && IsPastTheEnd(turn, reply.status())) return TakeAbsentPage(turn, entry);
  if (!opens && ReturnToFirstSize(turn, entry)) return std::nullopt;
  if (ReachesPastWindow(turn)) return WindowReached(turn.source());
  return MakeStop(
      v1::STOP_REASON_UPSTREAM_REJECTED,
      Answered(reply) + (turn.terms().is_export() ? " about the export" : " and served no page"));
}

Verdict Aborted(const Turn& turn, v1::StopReason limit) {
  v1::Stop stop = LimitStop(turn.scan(), limit);
  if (RisksCursor(turn.scan(), turn.walk)) Forfeit(turn.terms(), stop);
  return stop;
}

Verdict OnTooLarge(const Turn& turn, const Outcome& outcome, v1::JournalEntry& entry) {
  const int64_t most = turn.source().max_page_bytes;
  if (IsDownloading(turn.walk) && !outcome.piece.is_too_long)
    return Aborted(turn, v1::STOP_REASON_BYTE_LIMIT_EXCEEDED);
  if (outcome.bytes >= most) {
    return MakeStop(
        v1::STOP_REASON_PAGE_TOO_LARGE,
        StrCat(IsDownloading(turn.walk) ? "a row, or a file that has no rows," : "a page",
               " is past the limit of ", Grouped(most), " bytes"));
  }
  if (!turn.attempt().shares_bytes()) return Aborted(turn, v1::STOP_REASON_BYTE_LIMIT_EXCEEDED);
  turn.attempt().set_needs_all_bytes(true);
  turn.attempt().set_repeats(true);
  entry.set_note("past its share of max_bytes; to be repeated with all that is left");
  return std::nullopt;
}

Verdict Judge(const Turn& turn, const Outcome& outcome, const Masker& masker,
              v1::JournalEntry& entry) {
  const Scan& scan = turn.scan();
  // Once is enough: a session that stays open lapses by itself.
  if (turn.walk.has_closing()) return turn.walk.closing();
  const absl::Duration timeout = turn.source().retry.timeout;
  switch (outcome.kind) {
    case Outcome::Kind::kReplied:
      return OnReply(turn, outcome, masker, entry);
    case Outcome::Kind::kTooLarge:
      return OnTooLarge(turn, outcome, entry);
    case Outcome::Kind::kTimedOut:
      if ((IsDownloading(turn.walk)
               ? turn.now + absl::Milliseconds(5)
               : absl::FromUnixMillis(turn.attempt().charged()) + timeout) >= Deadline(scan)) {
        return Aborted(turn, v1::STOP_REASON_TIME_LIMIT_EXCEEDED);
      }
      return RetryFailed(turn, "no whole response came within " + FormatSpan(timeout), {}, true,
                         entry);
    case Outcome::Kind::kLost:
      if (turn.now >= Deadline(scan)) return Aborted(turn, v1::STOP_REASON_TIME_LIMIT_EXCEEDED);
      return RetryFailed(turn, "the response was never recorded", absl::ZeroDuration(), true,
                         entry);
    default:
      return RetryFailed(turn, "the request failed: " + outcome.detail, {},
                         outcome.kind != Outcome::Kind::kUnsent, entry);
  }
}

// Those that no request in flight may yet bring.
int64_t FreeBytes(const Scan& scan) {
  int64_t free = BytesLeft(scan);
  for (const Walk& walk : scan.walks()) free -= IsInFlight(walk) ? walk.attempt().max_bytes() : 0;
  return free;
}

// A download sets no bytes aside, since it may wait for other walks. False if they have left too
// few.
bool CountBytes(const Turn& turn, int64_t bytes) {
  Scan& scan = turn.scan();
  const int64_t counted = IsDownloading(turn.walk) ? std::min(bytes, FreeBytes(scan)) : bytes;
  scan.mutable_progress()->set_bytes(scan.progress().bytes() + counted);
  return counted == bytes;
}

http::Request NextRequest(const Turn& turn, const source::Session::Call* call) {
  const source::Source& source = turn.source();
  if (source.export_job)
    return BuildExportRequest(source, turn.selection(), turn.pass().job(), turn.secrets);
  if (call != nullptr)
    return BuildSessionRequest(source, *call, turn.selection().params, turn.secrets.session());
  return BuildRequest(source, turn.selection(), turn.secrets);
}

// For the journal, which shows no path that upstream chose.
void NoteTarget(const Turn& turn, const http::Request& request, bool is_session_call) {
  const source::Source& source = turn.source();
  const bool is_about_job = turn.pass().job().phase() != stored::v1::JOB_PHASE_UNSPECIFIED;
  const bool is_upstreams =
      !turn.secrets.redirect().empty() ||
      (IsDownloading(turn.walk) &&
       (source.export_job->download_from || (turn.secrets.has_cursor() && !source.pagination.to)));
  const bool has_own_path =
      is_session_call || ((source.pagination.continue_url || is_about_job) && !is_upstreams);
  stored::v1::Attempt& attempt = turn.attempt();
  attempt.set_foreign_path(!has_own_path && request.url.path != turn.walk.path());
  attempt.set_method(is_session_call || is_about_job ? request.method : "");
  attempt.set_path(has_own_path ? request.url.path : "");
}

void Describe(const v1::Stop& stop, bool is_trial, v1::JournalEntry& entry) {
  entry.set_stop_reason(stop.reason());
  entry.set_note(StrCat(is_trial ? "a trial request for a smaller page; " : "", stop.detail()));
}

void CountTimes(const v1::JournalEntry& entry, Scan& scan, absl::Time now) {
  v1::Progress& progress = *scan.mutable_progress();
  const absl::Duration took = FromProto(entry.duration());
  *progress.mutable_upstream_time() = ToProto(FromProto(progress.upstream_time()) + took);
  *progress.mutable_slowest_request() =
      ToProto(std::max(FromProto(progress.slowest_request()), took));
  if (!entry.has_wait()) return;
  BeginPause(scan, now, FromProto(entry.wait()));
  *progress.mutable_waited() = ToProto(FromProto(progress.waited()) + FromProto(entry.wait()));
}

}  // namespace

absl::Time NotBefore(const Scan& scan, const Walk& walk) {
  return absl::FromUnixMillis(
      std::max(walk.attempt().not_before(), scan.stages(walk.stage()).not_before()));
}

int64_t ByteShare(const Turn& turn) {
  const Scan& scan = turn.scan();
  const int64_t free = FreeBytes(scan);
  if (IsDownloading(turn.walk)) return free;
  const int64_t whole = std::min(turn.source().max_page_bytes, BytesLeft(scan));
  if (turn.attempt().needs_all_bytes() || RisksCursor(scan, turn.walk))
    return free >= whole ? whole : 0;
  const int in_flight = RequestsInFlight(scan);
  const int takers = std::max(std::min(turn.plan.concurrency, scan.walks_size()) - in_flight, 1);
  return std::min(whole, (free + takers - 1) / takers);
}

Transfer Charge(const Turn& turn, std::string attempt_name, const std::string& traceparent) {
  Scan& scan = turn.scan();
  const source::Source& source = turn.source();
  const source::Session::Call* call = SessionCallDue(turn);
  Secrets& secrets = turn.secrets;
  if (source.session) secrets.mutable_session()->set_requests(secrets.session().requests() + 1);
  http::Request request = NextRequest(turn, call);
  const bool is_foreign = request.url.origin != source.url.origin;
  Transfer transfer = MakeTransfer(source, std::move(request), Deadline(scan) - turn.now,
                                   is_foreign ? "" : traceparent);
  transfer.is_anonymous = is_foreign;
  if (IsDownloading(turn.walk)) {
    transfer.timeout = Deadline(scan) - turn.now;
    transfer.download_stall = source.retry.timeout;
  }
  transfer.max_bytes = IsDownloading(turn.walk) ? BytesLeft(scan) : ByteShare(turn);
  // A job's own replies are JSON, whatever its file is.
  if (!source.export_job || IsDownloading(turn.walk))
    transfer.reader = turn.plan.sources[turn.walk.stage()];

  stored::v1::Attempt& attempt = turn.attempt();
  attempt.set_in_flight(std::move(attempt_name));
  attempt.set_traceparent(traceparent);
  attempt.set_charged(absl::ToUnixMillis(turn.now));
  attempt.set_max_bytes(IsDownloading(turn.walk) ? 0 : transfer.max_bytes);
  attempt.clear_bytes_streamed();
  attempt.clear_records_streamed();
  attempt.clear_position();
  attempt.clear_checksum();
  attempt.set_shares_bytes(transfer.max_bytes < std::min(source.max_page_bytes, BytesLeft(scan)));
  NoteTarget(turn, transfer.request, call != nullptr);
  v1::Progress& progress = *scan.mutable_progress();
  progress.set_requests(progress.requests() + 1);
  progress.set_retries(progress.retries() + (attempt.repeats() ? 1 : 0));
  progress.set_cost(progress.cost() + source.cost_per_request);
  return transfer;
}

bool WaitsForBytes(const Scan& scan, const Walk& walk, int64_t bytes) {
  return IsDownloading(walk) && bytes > FreeBytes(scan) && FreeBytes(scan) < BytesLeft(scan);
}

void SettlePiece(const Turn& turn, const Outcome& piece) {
  turn.attempt().set_bytes_streamed(turn.attempt().bytes_streamed() + piece.bytes);
  Verdict stop = CountBytes(turn, piece.bytes)
                     ? TakeFilePiece(turn, piece, /*is_last=*/false)
                     : LimitStop(turn.scan(), v1::STOP_REASON_BYTE_LIMIT_EXCEEDED);
  if (stop) Interrupt(turn, *std::move(stop));
}

void Interrupt(const Turn& turn, v1::Stop stop) {
  TrySplitting(turn, stop);
  if (HasManyWalks(turn.scan()))
    return StopWalk(turn.scan(), turn.walk, std::move(stop), turn.now, turn.writes);
  Halt(turn.scan(), std::move(stop), turn.now, turn.writes);
}

std::optional<absl::Time> WaitEnd(const Scan& scan, absl::Time now) {
  absl::Time first = absl::InfiniteFuture();
  for (const Walk& walk : scan.walks()) {
    if (IsInFlight(walk)) return std::nullopt;
    if (walk.has_held()) continue;
    first = std::min(
        first, std::max(NotBefore(scan, walk), absl::FromUnixMillis(walk.pass().job().poll_at())));
  }
  return IsOpen(scan) && first > now && first < Deadline(scan) ? std::optional(first)
                                                               : std::nullopt;
}

std::optional<absl::Duration> Settle(const Turn& turn, const Outcome& outcome) {
  Scan& scan = turn.scan();
  std::vector<std::string> hidden = SecretValuesOf(turn.state.secrets);
  hidden.insert(hidden.end(), outcome.credentials.begin(), outcome.credentials.end());
  const Masker masker(turn.source(), turn.secrets, hidden,
                      outcome.reply ? &*outcome.reply : nullptr);
  v1::JournalEntry entry = RequestEntry(scan, turn.walk, turn.now);
  entry.set_bytes(entry.bytes() + outcome.bytes);
  if (outcome.reply) DescribeReply(*outcome.reply, turn.state.secrets, masker, entry);
  // Its place is taken now, ahead of any restart or second walk that it brings about.
  const size_t place = Append(scan, {}, turn.writes);
  entry.set_sequence(scan.log().journal_entries());

  turn.attempt().clear_in_flight();
  turn.attempt().set_repeats(false);
  const bool fits = CountBytes(turn, outcome.bytes);
  const bool is_trial = turn.pass().has_awaiting_trial();
  const int throttled_before = scan.progress().throttled();
  Verdict stop = fits ? AfterClosing(turn, Judge(turn, outcome, masker, entry))
                      : LimitStop(scan, v1::STOP_REASON_BYTE_LIMIT_EXCEEDED);
  // A lost request's duration is that of the takeover, and says nothing of upstream.
  if (outcome.kind != Outcome::Kind::kLost) CountTimes(entry, scan, turn.now);

  if (stop) TrySplitting(turn, *stop);
  const bool is_fault = stop && BlamesUpstream(stop->reason()) && turn.walk.replaced_by().empty();
  if (is_fault && outcome.reply) {
    stop->set_upstream_status(outcome.reply->status() == 200 ? 0 : outcome.reply->status());
    if (outcome.piece.start == 0) entry.set_excerpt(masker.Excerpt(*outcome.reply));
  }
  if (HasManyWalks(scan)) {
    if (is_fault) Describe(*stop, is_trial, entry);
    if (stop) StopWalk(scan, turn.walk, *std::move(stop), turn.now, turn.writes);
    if (!turn.walk.has_stop()) entry.clear_stop_reason();
  } else {
    if (!stop)
      stop = UsedUpLimit(scan, NeedOf(scan, turn.walk, turn.source().cost_per_request), turn.now);
    if (stop) Close(scan, FinalStop(turn.walk, *std::move(stop)), turn.now);
    if (!IsOpen(scan)) Describe(scan.stop(), is_trial, entry);
  }
  turn.writes.journal[place] = std::move(entry);
  if (scan.progress().throttled() == throttled_before) return std::nullopt;
  return NotBefore(scan, turn.walk) - turn.now;
}

}  // namespace pagewarden::scan
