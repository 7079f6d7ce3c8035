#include "service/scan/report/report.h"

#include <map>

#include "service/base/status.h"
#include "service/reduce/aggregator.h"
#include "service/scan/records/record_log.h"
#include "service/scan/report/advice.h"
#include "service/scan/report/claim.h"
#include "service/scan/report/coverage.h"
#include "service/scan/report/verdict.h"
#include "service/scan/state/pauses.h"
#include "service/scan/walk/exchange.h"

namespace pagewarden::scan {
namespace {

std::string CompletionInWords(const v1::ScanStatus& status) {
  if (status.completion() == v1::COMPLETION_OPEN) return "open";
  if (status.completion() == v1::COMPLETION_PARTIAL) return "partial";
  return StrCat(status.exhaustive() ? "complete and exhaustive" : "complete, not exhaustive", " (",
                NameOf(status.consistency()), ")");
}

std::string ResultInWords(const v1::AggregateResult& result) {
  constexpr size_t kShownGroups = 20;
  if (result.aggregate().group_by().empty()) return Printable(result.value());
  const std::map<std::string, std::string> groups(result.groups().begin(), result.groups().end());
  std::vector<std::string> parts;
  for (const auto& [group, value] : groups) {
    if (parts.size() == kShownGroups) {
      parts.push_back(StrCat("and ", groups.size() - kShownGroups, " more groups"));
      break;
    }
    parts.push_back(StrCat(Printable(group, 60), ": ", Printable(value, 60)));
  }
  return parts.empty() ? "no groups" : absl::StrJoin(parts, ", ");
}

std::string CoverageInWords(const v1::ScanReport& report) {
  constexpr int kShownGaps = 5;
  const v1::Coverage& coverage = report.status().coverage();
  std::string text = StrCat("Walks: ", Grouped(coverage.exhaustive()), " exhaustive, ",
                            Grouped(coverage.unproven()), " unproven, ", Grouped(coverage.failed()),
                            " failed, ", Grouped(coverage.pending()), " pending\n");
  const int shown = std::min(report.gaps_size(), kShownGaps);
  for (int i = 0; i < shown; ++i) StrAppend(&text, "Gap: ", Describe(report.gaps(i)), "\n");
  if (const int more = coverage.unproven() + coverage.failed() - shown; more > 0)
    StrAppend(&text, "Gaps not shown: ", Grouped(more), "\n");
  return text;
}

v1::ScanStatus StatusOfAnswer(const Scan& scan, int delivered, bool with_contents) {
  v1::ScanStatus status;
  status.set_completion(CompletionOf(scan));
  status.set_consistency(ConsistencyOf(scan));
  status.set_exhaustive(IsExhaustive(scan));
  status.set_claim(with_contents ? scan.answer().claim() : "The rows of an answer.");
  *status.mutable_stop() = scan.stop();
  *status.mutable_progress() = scan.progress();
  status.mutable_progress()->set_records_delivered(delivered);
  return status;
}

std::string TextOf(const v1::ScanReport& report) {
  const v1::ScanStatus& status = report.status();
  const v1::Progress& progress = status.progress();
  std::string text = status.claim() + "\n";
  const auto line = [&text](string_view label, const std::string& value) {
    if (!value.empty()) StrAppend(&text, label, ": ", value, "\n");
  };
  line("End user", report.end_user());
  line("Label", report.label());
  line("Scope", Printable(report.scope(), 500));
  line("Page size asked for", report.page_size() > 0 ? StrCat(report.page_size()) : "not sent");
  line("Read",
       StrCat(Counted(progress.pages(), "page"), " in ", Counted(progress.requests(), "request"),
              " and ", FormatSpan(FromProto(progress.elapsed()))));
  line("Records",
       StrCat(Grouped(progress.records_inspected()), " inspected, ",
              Grouped(progress.records_matched()), " kept, ", Grouped(progress.records_delivered()),
              " delivered, ", Counted(progress.duplicates(), "duplicate")));
  if (report.records_unconfirmed() > 0) {
    line("Unconfirmed", Counted(report.records_unconfirmed(), "delivered record") +
                            " may not have arrived, and a resume would send them again");
  }
  for (const v1::AggregateResult& result : report.aggregates()) {
    line("Aggregate",
         StrCat(reduce::Describe(result.aggregate()), " = ", ResultInWords(result),
                result.incomplete() ? " (incomplete: it " + result.incomplete_reason() + ")" : ""));
  }
  for (const v1::Split& split : report.splits()) {
    line("Split", StrCat(split.source(), " into ", Counted(split.ranges(), "range"), " of ",
                         Printable(split.key()), ", by ", Counted(split.cuts(), "cut"),
                         "; the journal has their bounds"));
  }
  if (HasRelations(report.query()) || !report.splits().empty()) text += CoverageInWords(report);
  line("Completion", CompletionInWords(status));
  if (status.has_wait_end_time())
    line("Waiting", "until " + FormatInstant(FromProto(status.wait_end_time())));
  if (status.has_stop()) {
    line("Stop reason", StrCat(NameOf(status.stop().reason()), ": ", status.stop().detail()));
    line("Next", status.advice());
  }
  line("Snapshot", report.snapshot());
  line("Restarted with", report.restart_condition());
  line("Resumed", report.resumptions().empty() ? "" : Counted(report.resumptions_size(), "time"));
  line("Cursor fingerprint", report.cursor_fingerprint());
  line("Not inspected", report.uninspected());
  for (const std::string& warning : status.warnings()) line("Warning", warning);
  line("Action taken", report.action_taken());
  return text;
}

}  // namespace

v1::ScanStatus StatusOf(const Scan& scan, int delivered, absl::Time now, bool with_contents) {
  if (scan.has_answer()) return StatusOfAnswer(scan, delivered, with_contents);
  v1::ScanStatus status;
  status.set_completion(CompletionOf(scan));
  status.set_consistency(ConsistencyOf(scan));
  status.set_exhaustive(IsExhaustive(scan));
  status.set_claim(Claim(scan, delivered, with_contents));
  *status.mutable_coverage() = CoverageOf(scan);
  if (scan.has_stop()) *status.mutable_stop() = scan.stop();
  status.set_advice(Advice(scan));
  v1::Progress& progress = *status.mutable_progress() = scan.progress();
  progress.set_records_delivered(delivered);
  *progress.mutable_elapsed() = ToProto(Elapsed(scan, now));
  if (progress.has_waited()) *progress.mutable_time_paused() = ToProto(TimePaused(scan, now));
  if (const auto end = WaitEnd(scan, now)) *status.mutable_wait_end_time() = ToProto(*end);
  for (std::string& warning : Warnings(scan)) status.add_warnings(std::move(warning));
  return status;
}

bool OnlyNeedsReading(const v1::ScanReport& report) {
  const v1::ScanStatus& status = report.status();
  const v1::Progress& progress = status.progress();
  const bool has_unread = report.records_unconfirmed() > 0 ||
                          (!report.query().aggregates_only() &&
                           progress.records_delivered() < progress.records_matched());
  return status.completion() == v1::COMPLETION_COMPLETE ||
         (status.has_stop() && !status.stop().resumable() && has_unread);
}

v1::ScanReport ReportOf(const Scan& scan, const Sidecar& sidecar, bool with_contents,
                        absl::Time now) {
  v1::ScanReport report;
  report.set_scan_id(scan.id());
  *report.mutable_status() = StatusOf(scan, sidecar.read.sent, now, with_contents);
  // What one of many walks met says nothing of the scan.
  const Walk& only = HasManyWalks(scan) ? Walk::default_instance() : scan.walks(0);
  *report.mutable_query() = scan.query();
  report.set_scope(ScannedTerms(scan).scope());
  report.set_page_size(ScannedTerms(scan).page_size());
  report.set_completion_rule(ScannedTerms(scan).completion_rule());
  *report.mutable_budget() = scan.allowance().budget();
  *report.mutable_budget_set_by() = scan.allowance().set_by();
  report.set_cursor_fingerprint(only.cursor_fingerprint());
  report.set_uninspected(Uninspected(scan));
  report.set_action_taken(sidecar.action_taken);
  const std::string& snapshot = only.findings().snapshot();
  report.set_snapshot(snapshot.empty() ? ScannedTerms(scan).high_water_mark() : snapshot);
  *report.mutable_start_time() = ToProto(absl::FromUnixMillis(scan.clock().started()));
  *report.mutable_expire_time() = ToProto(absl::FromUnixMillis(scan.clock().expires()));
  report.set_principal(scan.owner().principal());
  report.set_end_user(scan.owner().end_user());
  report.set_subject(scan.owner().subject());
  *report.mutable_worklist_ids() = scan.worklist_ids();
  report.set_records_unconfirmed(std::max(sidecar.read.sent - sidecar.read.confirmed, 0));
  report.set_purpose(scan.purpose());
  report.set_label(scan.label());
  *report.mutable_resumptions() = scan.resumptions();
  for (int stage = 0; stage < scan.stages_size(); ++stage) {
    if (auto split = SplitOf(scan, stage)) *report.add_splits() = *std::move(split);
  }
  for (const v1::Gap& gap : sidecar.gaps) {
    v1::Gap& shown = *report.add_gaps() = gap;
    if (!with_contents) HideContents(shown);
  }
  if (with_contents) {
    report.set_first_ref(Reference::First(scan).Text());
    report.set_unread_ref(sidecar.read.unread_ref.empty() ? report.first_ref()
                                                          : sidecar.read.unread_ref);
    report.set_restart_condition(only.findings().restart_condition());
    for (int i = 0; i < scan.query().aggregates_size(); ++i) {
      *report.add_aggregates() = reduce::ResultOf(
          scan.query().aggregates(i), i < scan.tally().aggregates_size()
                                          ? scan.tally().aggregates(i)
                                          : stored::v1::AggregateTally::default_instance());
    }
  }
  report.set_text(TextOf(report));
  return report;
}

}  // namespace pagewarden::scan
