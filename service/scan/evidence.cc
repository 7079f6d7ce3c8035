#include "service/scan/evidence.h"

#include "service/base/status.h"
#include "service/reduce/reduction.h"

namespace pagewarden::scan {
namespace {

// Why records may be missing; empty if nothing shows that the collection moved.
std::string SignOfChange(const Scan& scan) {
  const stored::v1::Findings& findings = scan.findings();
  if (scan.progress().disagreements() > 0) {
    return "two walks disagreed on " + Counted(scan.progress().disagreements(), "id");
  }
  if (findings.second_walk_only() > 0) return "the second walk found ids that the first did not";
  if (findings.repeated_id()) return "an id came twice";
  const bool walked_by_key =
      scan.terms().declared() == v1::CONSISTENCY_STABLE && !findings.counted_url();
  return findings.total_moved() && !walked_by_key ? "upstream's total moved" : "";
}

v1::Consistency Demanded(v1::Evidence evidence) {
  if (evidence == v1::EVIDENCE_SNAPSHOT) return v1::CONSISTENCY_SNAPSHOT;
  if (evidence == v1::EVIDENCE_STABLE) return v1::CONSISTENCY_STABLE;
  return evidence == v1::EVIDENCE_VERIFIED ? v1::CONSISTENCY_VERIFIED : v1::CONSISTENCY_UNSPECIFIED;
}

void WarnOfFields(const Scan& scan, std::vector<std::string>& warnings) {
  if (scan.progress().records_inspected() == 0) return;
  for (const auto& unseen : {reduce::UnseenTestedFields(scan.query(), scan.tally()),
                             reduce::UnseenDeliveredFields(scan.query(), scan.tally())}) {
    for (const std::string& name : unseen) {
      warnings.push_back(StrCat("No inspected record had the field ", Printable(name, 256), "."));
    }
  }
  for (const std::string& name : scan.tally().fields_mismatched()) {
    warnings.push_back(StrCat("In some records ", Printable(name, 256),
                              " is of a type that its condition's value is not, so the comparison "
                              "was false. A time takes a whole RFC 3339 instant."));
  }
  for (int i = 0; i < scan.tally().aggregates_size(); ++i) {
    const int left_out = scan.tally().aggregates(i).left_out();
    if (left_out == 0) continue;
    warnings.push_back(StrCat("The ", reduce::Describe(scan.query().aggregates(i)), " leaves out ",
                              Counted(left_out, "record"),
                              ": their value is of another type, or their group is past the limit "
                              "of ",
                              Grouped(reduce::kMaxGroups),
                              " groups, 256 bytes for one, or 2.5 MB for all."));
  }
}

}  // namespace

v1::Consistency ConsistencyOf(const Scan& scan) {
  const stored::v1::Findings& findings = scan.findings();
  if (!SignOfChange(scan).empty()) return v1::CONSISTENCY_CHANGED;
  if (findings.lone_full_page()) return v1::CONSISTENCY_UNPROVEN;
  if (findings.single_response()) return v1::CONSISTENCY_SNAPSHOT;
  const v1::Consistency declared = scan.terms().declared();
  if (declared == v1::CONSISTENCY_SNAPSHOT) {
    if (scan.stop().reason() == v1::STOP_REASON_SNAPSHOT_UNAVAILABLE)
      return v1::CONSISTENCY_UNPROVEN;
    return scan.progress().restarts() > 0 ? v1::CONSISTENCY_STABLE : v1::CONSISTENCY_SNAPSHOT;
  }
  if (declared == v1::CONSISTENCY_STABLE && !findings.counted_url()) return v1::CONSISTENCY_STABLE;
  return findings.walked_twice() ? v1::CONSISTENCY_VERIFIED : v1::CONSISTENCY_UNPROVEN;
}

bool IsComplete(const Scan& scan) {
  return scan.stop().reason() == v1::STOP_REASON_END_OF_COLLECTION;
}

bool IsExhaustive(const Scan& scan) {
  return IsComplete(scan) && ConsistencyOf(scan) >= v1::CONSISTENCY_VERIFIED;
}

std::string DescribeEvidence(const Scan& scan) {
  switch (ConsistencyOf(scan)) {
    case v1::CONSISTENCY_SNAPSHOT:
      return scan.findings().single_response() ? "one response held the whole collection"
                                               : "read from one snapshot";
    case v1::CONSISTENCY_STABLE:
      return scan.progress().restarts() > 0 ? "walked in a stable order, with " +
                                                  Counted(scan.progress().restarts(), "restart")
                                            : "walked in a stable order";
    case v1::CONSISTENCY_VERIFIED:
      return "two walks found the same ids";
    case v1::CONSISTENCY_CHANGED:
      return "the collection changed during the scan: " + SignOfChange(scan);
    default:
      return scan.findings().lone_full_page()
                 ? "one full page with no token may be only the first"
                 : "nothing shows that no record slipped between pages";
  }
}

std::string Remedy(const Scan& scan) {
  if (scan.findings().lone_full_page()) {
    return scan.terms().page_size() > 0 ? "scan again with a larger page size"
                                        : "declare the source's page_size or its total";
  }
  if (ConsistencyOf(scan) == v1::CONSISTENCY_CHANGED) {
    return "scan again with verify while the collection is quiet";
  }
  const bool could_declare = scan.terms().can_be_stable() && !scan.findings().counted_url();
  return could_declare
             ? "scan again with verify, or declare the source stable if its order is fixed"
             : "scan again with verify";
}

std::vector<std::string> Warnings(const Scan& scan) {
  std::vector<std::string> warnings;
  if (scan.findings().lone_full_page()) {
    warnings.push_back(
        "The only response was a full page with no token, just as page one is when a source names "
        "its token wrongly. To tell them apart, " +
        Remedy(scan) + ".");
  }
  if (scan.findings().counted_url() && scan.terms().declared() == v1::CONSISTENCY_STABLE) {
    warnings.emplace_back(
        "The source is declared stable, but it continues by a page number or an offset, which "
        "shifts when records come and go. The declaration is not counted as evidence.");
  }
  if (scan.terms().has_total() && scan.progress().pages() > 0 &&
      !scan.progress().has_upstream_total()) {
    warnings.emplace_back("No page had the declared total, so the count was not checked.");
  }
  if (const v1::Consistency demanded = Demanded(scan.query().min_evidence());
      IsComplete(scan) && ConsistencyOf(scan) < demanded) {
    warnings.push_back(StrCat("The query demanded ", NameOf(demanded),
                              " evidence, but the scan is ", NameOf(ConsistencyOf(scan)), "."));
  }
  WarnOfFields(scan, warnings);
  return warnings;
}

}  // namespace pagewarden::scan
