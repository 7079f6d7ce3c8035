#include "service/scan/report/listing.h"

#include "absl/strings/ascii.h"
#include "service/base/status.h"
#include "service/scan/report/report.h"
#include "service/scan/report/verdict.h"

namespace pagewarden::scan {
namespace {

constexpr const char* kThrottled = "throttled";

v1::Verdict VerdictOf(v1::Completion completion, bool exhaustive) {
  if (completion == v1::COMPLETION_OPEN) return v1::VERDICT_OPEN;
  if (completion == v1::COMPLETION_PARTIAL) return v1::VERDICT_PARTIAL;
  return exhaustive ? v1::VERDICT_EXHAUSTIVE : v1::VERDICT_UNPROVEN;
}

std::string LabelTrait(const std::string& label) { return "label " + absl::AsciiStrToLower(label); }

}  // namespace

v1::ScanSummary SummaryOf(const Scan& scan, int delivered, absl::Time now) {
  v1::ScanSummary summary;
  summary.set_scan_id(scan.id());
  summary.set_source(scan.query().source());
  summary.set_principal(scan.owner().principal());
  summary.set_label(scan.label());
  summary.set_purpose(scan.purpose());
  summary.set_background(scan.background());
  *summary.mutable_start_time() = ToProto(absl::FromUnixMillis(scan.clock().started()));
  *summary.mutable_budget() = scan.allowance().budget();
  *summary.mutable_status() = StatusOf(scan, delivered, now);
  return summary;
}

std::string SearchTerm(const v1::ListScansRequest& filter) {
  return absl::AsciiStrToLower(absl::StripAsciiWhitespace(filter.search()));
}

bool Meets(const v1::ScanSummary& scan, const v1::ListScansRequest& filter) {
  const v1::ScanStatus& status = scan.status();
  const std::string term = SearchTerm(filter);
  return (filter.state() == 0 || filter.state() == status.completion()) &&
         (filter.stop_reason() == 0 || filter.stop_reason() == status.stop().reason()) &&
         (filter.verdict() == 0 ||
          filter.verdict() == VerdictOf(status.completion(), status.exhaustive())) &&
         (!filter.throttled() || status.progress().throttled() > 0) &&
         (term.empty() || term == scan.scan_id() || absl::EqualsIgnoreCase(term, scan.label())) &&
         FromProto(scan.start_time()) >= FromProto(filter.since()) &&
         (filter.source().empty() || filter.source() == scan.source()) &&
         (filter.principal().empty() || filter.principal() == scan.principal());
}

std::vector<std::string> TraitsOf(const Scan& scan) {
  std::vector<std::string> traits = {
      "", v1::Verdict_Name(VerdictOf(CompletionOf(scan), IsExhaustive(scan)))};
  if (!IsOpen(scan)) traits.push_back(NameOf(scan.stop().reason()));
  if (scan.progress().throttled() > 0) traits.emplace_back(kThrottled);
  if (!scan.label().empty()) traits.push_back(LabelTrait(scan.label()));
  return traits;
}

std::string TraitOf(const v1::ListScansRequest& filter) {
  if (const std::string term = SearchTerm(filter); !term.empty()) return LabelTrait(term);
  if (filter.throttled()) return kThrottled;
  if (filter.stop_reason() != 0) return NameOf(filter.stop_reason());
  if (filter.verdict() != 0) return v1::Verdict_Name(filter.verdict());
  if (filter.state() == v1::COMPLETION_COMPLETE) return NameOf(v1::STOP_REASON_END_OF_COLLECTION);
  return filter.state() == 0 ? "" : v1::Verdict_Name(VerdictOf(filter.state(), false));
}

void Rank(google::protobuf::RepeatedPtrField<v1::ScanCounts>& sources) {
  const auto rank = [](const v1::ScanCounts& counts) {
    return std::tuple(-(counts.partial() + counts.unproven()), -counts.throttled(),
                      counts.source());
  };
  std::sort(sources.begin(), sources.end(),
            [&rank](const auto& one, const auto& other) { return rank(one) < rank(other); });
}

}  // namespace pagewarden::scan
