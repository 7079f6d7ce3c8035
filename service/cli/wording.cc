#include "service/cli/wording.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "service/base/status.h"
#include "service/base/times.h"
#include "service/scan/report/coverage.h"

namespace pagewarden::cli {
namespace {

std::string Describe(const v1::ParamInfo& param) {
  std::vector<std::string> notes = {param.type()};
  if (param.secret()) notes.emplace_back("secret");
  if (param.required()) notes.emplace_back("required");
  if (param.has_default_value()) notes.push_back("default " + Quoted(param.default_value()));
  if (!param.one_of().empty()) notes.push_back("one of " + absl::StrJoin(param.one_of(), " | "));
  if (!param.pattern().empty()) notes.push_back("matches " + param.pattern());
  return Printable(
      StrCat(param.name(), " (", absl::StrJoin(notes, ", "), ") ", param.description()), 1000);
}

// As the configuration has it. UNPROVEN is said of a scan, which may yet prove itself.
std::string ConsistencyInWords(const v1::SourceInfo& source) {
  if (source.consistency() != v1::CONSISTENCY_UNPROVEN) return NameOf(source.consistency());
  return source.unpaged()
             ? "none needed, since it answers in one response"
             : "none; a scan is exhaustive only if it fits in one response, or with --verify";
}

}  // namespace

std::string Describe(const v1::SourceInfo& source) {
  const v1::Budget& ceiling = source.ceiling();
  std::string text = StrCat(Printable(source.name()), source.description().empty() ? "" : ": ",
                            Printable(source.description(), 1000), "\n");
  for (const v1::ParamInfo& param : source.params()) {
    StrAppend(&text, "  Parameter: ", absl::StripTrailingAsciiWhitespace(Describe(param)), "\n");
  }
  for (const v1::Relation& parent : source.parents())
    StrAppend(&text, "  Parent, for --across: ",
              Printable(scan::Subject(parent.source(), parent.params()), 1000), "\n");
  if (!source.children().empty())
    StrAppend(&text,
              "  Children, for --with: ", Printable(absl::StrJoin(source.children(), ", "), 10'000),
              "\n");
  if (!source.split_key().empty())
    StrAppend(&text, "  Splits by: ", Printable(source.split_key()), "\n");
  if (source.needs_caller_token()) text += "  Needs the end user's own token\n";
  if (source.is_export()) text += "  Starts an export job\n";
  if (source.single_record()) text += "  Answers one record\n";
  StrAppend(&text, "  Consistency: ", ConsistencyInWords(source),
            "\n  Ceiling: ", Counted(ceiling.max_pages(), "page"), ", ",
            Counted(ceiling.max_records(), "record"), ", ", Counted(ceiling.max_bytes(), "byte"),
            ", ", FormatSpan(FromProto(ceiling.max_duration())), ", ",
            Counted(ceiling.max_requests(), "request"),
            ceiling.has_max_cost() ? StrCat(", a cost of ", ceiling.max_cost()) : "", "\n");
  return text;
}

std::string Describe(const v1::JournalEntry& entry) {
  std::vector<std::string> parts;
  if (!entry.method().empty()) {
    parts.push_back(StrCat(entry.method(), " ", entry.path(), " ",
                           entry.status() > 0 ? StrCat(entry.status()) : "-", " in ",
                           FormatSpan(FromProto(entry.duration()))));
  }
  if (entry.records_received() > 0) {
    parts.push_back(StrCat(Counted(entry.records_received(), "record"), ", ", entry.records_new(),
                           " new, ", entry.records_matched(), " kept"));
  }
  if (entry.retry() > 0) parts.push_back(StrCat("retry ", entry.retry()));
  if (!entry.cursor_fingerprint().empty()) parts.push_back("cursor " + entry.cursor_fingerprint());
  if (!entry.correlation_id().empty()) parts.push_back("upstream id " + entry.correlation_id());
  if (entry.has_wait()) parts.push_back("wait " + FormatSpan(FromProto(entry.wait())));
  if (entry.stop_reason() != 0) parts.push_back(NameOf(entry.stop_reason()));
  if (!entry.note().empty()) parts.push_back(entry.note());
  if (!entry.ranges().empty()) parts.push_back(absl::StrJoin(entry.ranges(), ", "));
  return absl::StrFormat(
      "%4d  %s  %s\n%s", entry.sequence(),
      absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", FromProto(entry.time()), absl::UTCTimeZone()),
      Printable(absl::StrJoin(parts, " | "), 5000),
      entry.excerpt().empty() ? "" : "      body: " + Printable(entry.excerpt(), 2000) + "\n");
}

std::string Describe(const v1::Gap& gap) {
  return Printable(StrCat(scan::Describe(gap), "; ", gap.advice()), 10'000) + "\n";
}

std::string Describe(const v1::ScanSummary& scan) {
  const v1::ScanStatus& status = scan.status();
  const std::string state = status.completion() == v1::COMPLETION_OPEN ? "open"
                            : status.completion() == v1::COMPLETION_PARTIAL
                                ? "partial (" + NameOf(status.stop().reason()) + ")"
                            : status.exhaustive() ? "exhaustive"
                                                  : "complete, not exhaustive";
  return absl::StrFormat("%s  %s  %-16s %-12s %16s  %s%s\n", scan.scan_id(),
                         FormatInstant(FromProto(scan.start_time())), Printable(scan.source()),
                         Printable(scan.principal()),
                         Counted(status.progress().records_inspected(), "record"), state,
                         scan.label().empty() ? "" : "  " + Printable(scan.label()));
}

std::string Describe(const v1::FieldInfo& field) {
  return StrCat("    ", Printable(field.name()), ": ", absl::StrJoin(field.types(), " or "), "\n");
}

std::string Describe(const v1::ScanCounts& counts) {
  return absl::StrFormat(
      "%-24s %12s: %d exhaustive, %d unproven, %d partial, %d open; %d throttled\n",
      counts.source().empty() ? "(all sources)" : Printable(counts.source()),
      Counted(counts.total(), "scan"), counts.exhaustive(), counts.unproven(), counts.partial(),
      counts.open(), counts.throttled());
}

std::string Describe(const v1::Worklist& list) {
  const v1::ItemCounts& counts = list.counts();
  const std::string state = list.awaits_approval() ? "awaits approval: " + list.approval_reason()
                                                   : StrCat(counts.waiting(), " waiting, ",
                                                            counts.in_doubt(), " in doubt");
  return absl::StrFormat("%s  %s  %-20s %-16s %-12s %12s  %s\n", list.worklist_id(),
                         FormatInstant(FromProto(list.seal_time())), Printable(list.job()),
                         Printable(list.source()), Printable(list.principal()),
                         Counted(counts.total(), "item"), state);
}

}  // namespace pagewarden::cli
