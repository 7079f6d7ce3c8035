#include "service/scan/state/stop.h"

#include "service/scan/state/journal.h"
#include "service/scan/state/pauses.h"
#include "service/source/envelope.h"

namespace pagewarden::scan {
namespace {

struct Outlook {
  v1::Recovery recovery;
  bool resumable;
};

Outlook OutlookOf(v1::StopReason reason) {
  switch (reason) {
    case v1::STOP_REASON_END_OF_COLLECTION:
    case v1::STOP_REASON_CANCELLED:
      return {v1::RECOVERY_NONE, false};
    case v1::STOP_REASON_MATCH_FOUND:
      return {v1::RECOVERY_NONE, true};
    case v1::STOP_REASON_PAGE_LIMIT_EXCEEDED:
    case v1::STOP_REASON_RECORD_LIMIT_EXCEEDED:
    case v1::STOP_REASON_BYTE_LIMIT_EXCEEDED:
    case v1::STOP_REASON_TIME_LIMIT_EXCEEDED:
    case v1::STOP_REASON_REQUEST_LIMIT_EXCEEDED:
    case v1::STOP_REASON_COST_LIMIT_EXCEEDED:
      return {v1::RECOVERY_RAISE_BUDGET, true};
    case v1::STOP_REASON_QUOTA_EXCEEDED:
    case v1::STOP_REASON_RATE_LIMITED:
    case v1::STOP_REASON_UPSTREAM_UNAVAILABLE:
    case v1::STOP_REASON_INCOMPLETE_COVERAGE:
      return {v1::RECOVERY_RETRY_LATER, true};
    case v1::STOP_REASON_UPSTREAM_DENIED:
    case v1::STOP_REASON_ACCESS_REVOKED:
      return {v1::RECOVERY_REAUTHORIZE, true};
    case v1::STOP_REASON_DUPLICATE_RECORD:
    case v1::STOP_REASON_CURSOR_EXPIRED:
    case v1::STOP_REASON_EXPORT_FAILED:
    case v1::STOP_REASON_SNAPSHOT_UNAVAILABLE:
    case v1::STOP_REASON_CURSOR_QUERY_MISMATCH:
      return {v1::RECOVERY_RESTART_SCAN, false};
    case v1::STOP_REASON_PAGE_TOO_LARGE:
    case v1::STOP_REASON_WALK_LIMIT_EXCEEDED:
    case v1::STOP_REASON_RESULT_WINDOW_REACHED:
    case v1::STOP_REASON_COUNT_MISMATCH:
    case v1::STOP_REASON_UPSTREAM_INCOMPLETE:
      return {v1::RECOVERY_NARROW_QUERY, false};
    case v1::STOP_REASON_UPSTREAM_REJECTED:
    case v1::STOP_REASON_QUERY_TOO_COSTLY:
      return {v1::RECOVERY_FIX_REQUEST, false};
    default:
      return {v1::RECOVERY_ASK_OPERATOR, false};
  }
}

bool IsShared(const Walk& walk, const v1::Stop& stop) {
  if (!stop.resumable()) return false;
  // A walk that is tried again begins afresh, and would start a second job.
  if (walk.pass().job().phase() != stored::v1::JOB_PHASE_UNSPECIFIED) return true;
  return OutlookOf(stop.reason()).recovery == v1::RECOVERY_RAISE_BUDGET ||
         stop.reason() == v1::STOP_REASON_MATCH_FOUND ||
         stop.reason() == v1::STOP_REASON_RATE_LIMITED ||
         (stop.reason() == v1::STOP_REASON_UPSTREAM_DENIED && stop.upstream_status() == 401);
}

}  // namespace

v1::Stop MakeStop(v1::StopReason reason, std::string detail) {
  const Outlook outlook = OutlookOf(reason);
  v1::Stop stop;
  stop.set_reason(reason);
  stop.set_detail(std::move(detail));
  stop.set_recovery(outlook.recovery);
  stop.set_resumable(outlook.resumable);
  return stop;
}

v1::Stop CredentialStop(const absl::Status& failure) {
  // Where the operator keeps a secret is for the log alone.
  return MakeStop(absl::IsUnavailable(failure) ? v1::STOP_REASON_UPSTREAM_UNAVAILABLE
                                               : v1::STOP_REASON_UPSTREAM_DENIED,
                  absl::IsFailedPrecondition(failure)
                      ? "the service cannot read the source's credential"
                      : std::string(failure.message()));
}

v1::Stop QuotaStop(std::string detail, absl::Duration retry_after) {
  v1::Stop stop = MakeStop(v1::STOP_REASON_QUOTA_EXCEEDED, std::move(detail));
  *stop.mutable_retry_after() = ToProto(retry_after);
  return stop;
}

bool BlamesUpstream(v1::StopReason reason) {
  switch (reason) {
    case v1::STOP_REASON_END_OF_COLLECTION:
    case v1::STOP_REASON_MATCH_FOUND:
    case v1::STOP_REASON_QUERY_TOO_COSTLY:
    case v1::STOP_REASON_WALK_LIMIT_EXCEEDED:
      return false;
    default:
      return OutlookOf(reason).recovery != v1::RECOVERY_RAISE_BUDGET;
  }
}

bool HasFailed(const v1::JournalEntry& entry) {
  if (entry.kind() != v1::JOURNAL_KIND_REQUEST) return false;
  if (entry.stop_reason() != 0 && BlamesUpstream(entry.stop_reason())) return true;
  // A status such as 404 may be how a list ends.
  const bool is_refused = entry.status() >= 400 && !entry.note().empty() &&
                          entry.stop_reason() != v1::STOP_REASON_END_OF_COLLECTION;
  return entry.status() == 0 || is_refused || absl::EndsWith(entry.note(), kToBeRepeated);
}

void AddDoubt(Walk& walk, const stored::v1::Doubt& doubt) {
  constexpr int kMaxDoubts = 5;
  auto& doubts = *walk.mutable_findings()->mutable_doubts();
  if (doubts.size() < kMaxDoubts &&
      std::ranges::count(doubts, doubt.remedy(), &stored::v1::Doubt::remedy) == 0)
    *doubts.Add() = doubt;
}

v1::Stop FinalStop(Walk& walk, v1::Stop stop) {
  if (walk.has_closing()) {
    stop = walk.closing();
    walk.clear_closing();
  } else if (walk.pass().has_awaiting_trial()) {
    AddDoubt(walk,
             source::MakeDoubt(
                 "one response had no cursor, and no trial request showed that one would come: " +
                     stop.detail(),
                 "scan again with room for one more request, or with verify"));
    stop = walk.pass().awaiting_trial();
    walk.mutable_pass()->clear_awaiting_trial();
  } else if (walk.pass().job().phase() == stored::v1::JOB_PHASE_POLL &&
             !BlamesUpstream(stop.reason())) {
    const std::string& state = walk.pass().job().state();
    StrAppend(stop.mutable_detail(), ", and the export job is not done",
              state.empty() ? "" : ": its state is ", state);
  }
  return stop;
}

void GiveUpRequest(Scan& scan, Walk& walk, absl::Time now, Writes& writes) {
  if (!IsInFlight(walk)) return;
  v1::JournalEntry entry = RequestEntry(scan, walk, now);
  entry.set_note(entry.bytes() > 0 ? "the download was left part of the way"
                                   : "the scan stopped before a response was recorded");
  Append(scan, std::move(entry), writes);
  walk.mutable_attempt()->clear_in_flight();
}

void WriteOffPrepayment(Scan& scan, Writes& writes) {
  if (!scan.has_prepayment()) return;
  v1::JournalEntry entry =
      EventEntry(v1::JOURNAL_KIND_REQUEST, "charged ahead; it is unknown whether it was sent",
                 absl::FromUnixMillis(scan.prepayment().charged()));
  entry.set_method(scan.terms(0).method());
  entry.set_path(scan.walks(0).path());
  Append(scan, std::move(entry), writes);
  scan.clear_prepayment();
}

void Halt(Scan& scan, v1::Stop stop, absl::Time now, Writes& writes) {
  for (Walk& walk : *scan.mutable_walks()) {
    if (!IsInFlight(walk)) continue;
    GiveUpRequest(scan, walk, now, writes);
    if (!RisksCursor(scan, walk) || !stop.resumable() || walk.has_closing()) continue;
    Forfeit(TermsOf(scan, walk), HasManyWalks(scan) ? *walk.mutable_stop() = stop : stop);
  }
  WriteOffPrepayment(scan, writes);
  if (!HasManyWalks(scan)) stop = FinalStop(*scan.mutable_walks(0), std::move(stop));
  v1::JournalEntry entry = EventEntry(v1::JOURNAL_KIND_STOP, stop.detail(), now);
  entry.set_stop_reason(stop.reason());
  Append(scan, std::move(entry), writes);
  Close(scan, std::move(stop), now);
}

void StopSoon(Scan& scan, v1::Stop stop) {
  if (!scan.has_stopping()) *scan.mutable_stopping() = std::move(stop);
}

void StopWalk(Scan& scan, Walk& walk, v1::Stop stop, absl::Time now, Writes& writes) {
  // The records that are in the budget must still get what is attached to them.
  if (stop.reason() == v1::STOP_REASON_RECORD_LIMIT_EXCEEDED) return;
  if (IsShared(walk, stop)) return StopSoon(scan, std::move(stop));
  GiveUpRequest(scan, walk, now, writes);
  *walk.mutable_stop() = FinalStop(walk, std::move(stop));
}

void Close(Scan& scan, v1::Stop stop, absl::Time now) {
  const absl::Duration spent = absl::Ceil(Elapsed(scan, now), absl::Milliseconds(1));
  EndPauses(scan, now);
  scan.mutable_clock()->set_spent(absl::ToInt64Milliseconds(spent));
  *scan.mutable_stop() = std::move(stop);
  scan.clear_stopping();
}

bool RisksCursor(const Scan& scan, const Walk& walk) {
  const Terms& terms = TermsOf(scan, walk);
  if (terms.is_export()) return walk.pass().job().phase() == stored::v1::JOB_PHASE_UNSPECIFIED;
  return terms.spends_cursor() && walk.pass().pages() > 0;
}

void Forfeit(const Terms& terms, v1::Stop& stop) {
  stop.set_resumable(false);
  stop.set_recovery(v1::RECOVERY_RESTART_SCAN);
  stop.mutable_detail()->append(terms.is_export()
                                    ? "; the export job may have started, and is not started twice"
                                    : "; the cursor may have moved and cannot be replayed");
}

}  // namespace pagewarden::scan
