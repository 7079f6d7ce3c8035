#include "service/scan/report/verdict.h"

#include "service/base/status.h"
#include "service/reduce/reduction.h"
#include "service/scan/walk/evidence.h"

namespace pagewarden::scan {
namespace {

v1::Consistency Demanded(v1::Evidence evidence) {
  if (evidence == v1::EVIDENCE_SNAPSHOT) return v1::CONSISTENCY_SNAPSHOT;
  if (evidence == v1::EVIDENCE_STABLE) return v1::CONSISTENCY_STABLE;
  return evidence == v1::EVIDENCE_VERIFIED ? v1::CONSISTENCY_VERIFIED : v1::CONSISTENCY_UNSPECIFIED;
}

// With many walks a record can be ruled out before some of its fields are there to be looked for.
std::vector<std::string> LookedFor(const Scan& scan, std::vector<std::string> names) {
  std::erase_if(names, [&scan](const std::string& name) {
    return HasManyWalks(scan) ? std::ranges::count(scan.tally().fields_missed(), name) == 0
                              : scan.progress().records_inspected() == 0;
  });
  return names;
}

// Many responses are not one snapshot. Walks that are yet to end count as their source declares.
v1::Consistency WeakestOfMany(const Scan& scan) {
  v1::Consistency weakest = v1::CONSISTENCY_STABLE;
  const auto lower = [&weakest](v1::Consistency level) {
    if (IsWeaker(level, weakest)) weakest = level;
  };
  const stored::v1::Tree& tree = scan.tree();
  if (tree.weakest() != v1::CONSISTENCY_UNSPECIFIED) lower(tree.weakest());
  if (tree.failed_gaps() > tree.failed_gaps_from() || !tree.seeded())
    lower(v1::CONSISTENCY_UNPROVEN);
  for (const Walk& walk : scan.walks()) lower(ConsistencyOf(TermsOf(scan, walk), walk));
  return weakest;
}

void WarnOfFields(const Scan& scan, std::vector<std::string>& warnings) {
  for (const auto& unseen :
       {UnseenTestedFields(scan),
        LookedFor(scan, reduce::UnseenDeliveredFields(scan.query(), scan.tally()))}) {
    for (const std::string& name : unseen) {
      warnings.push_back(StrCat("No inspected record had the field ", Printable(name, 256), "."));
    }
  }
  for (const std::string& name : scan.tally().fields_mismatched()) {
    warnings.push_back(StrCat("In some records ", Printable(name, 256),
                              " is of a type that its condition's value is not, so the comparison "
                              "was false. A time takes a date or a whole RFC 3339 instant."));
  }
  for (const std::string& name : scan.tally().fields_untyped()) {
    warnings.push_back(StrCat(Printable(name, 256),
                              " holds digits as text, which cannot be summed and puts \"9\" after "
                              "\"10\". To read them as numbers, ",
                              reduce::TypesAdvice(name), "; or give the type text."));
  }
  for (int i = 0; i < scan.tally().aggregates_size(); ++i) {
    const v1::Aggregate& aggregate = scan.query().aggregates(i);
    const std::string why = reduce::WhyIncomplete(aggregate, scan.tally().aggregates(i));
    if (!why.empty())
      warnings.push_back(StrCat("The ", reduce::Describe(aggregate), " ", why, "."));
  }
}

}  // namespace

v1::Consistency ConsistencyOf(const Scan& scan) {
  if (scan.has_answer())
    return scan.answer().exhaustive() ? v1::CONSISTENCY_VERIFIED : v1::CONSISTENCY_UNPROVEN;
  if (HasManyWalks(scan)) return WeakestOfMany(scan);
  const Terms& terms = ScannedTerms(scan);
  const v1::Consistency level = ConsistencyOf(terms, scan.walks(0));
  const bool lost_snapshot = terms.declared() == v1::CONSISTENCY_SNAPSHOT &&
                             scan.stop().reason() == v1::STOP_REASON_SNAPSHOT_UNAVAILABLE;
  return lost_snapshot && Proves(level) ? v1::CONSISTENCY_UNPROVEN : level;
}

bool IsComplete(const Scan& scan) {
  return scan.stop().reason() == v1::STOP_REASON_END_OF_COLLECTION;
}

v1::Completion CompletionOf(const Scan& scan) {
  if (IsOpen(scan)) return v1::COMPLETION_OPEN;
  return IsComplete(scan) ? v1::COMPLETION_COMPLETE : v1::COMPLETION_PARTIAL;
}

bool IsExhaustive(const Scan& scan) { return IsComplete(scan) && Proves(ConsistencyOf(scan)); }

std::vector<std::string> UnseenTestedFields(const Scan& scan) {
  return LookedFor(scan, reduce::UnseenTestedFields(scan.query(), scan.tally()));
}

std::vector<std::string> Warnings(const Scan& scan) {
  std::vector<std::string> warnings(scan.tree().warnings().begin(), scan.tree().warnings().end());
  if (!HasManyWalks(scan)) warnings = WarningsOf(scan.query(), ScannedTerms(scan), scan.walks(0));
  if (const v1::Consistency demanded = Demanded(scan.query().min_evidence());
      IsComplete(scan) && IsWeaker(ConsistencyOf(scan), demanded)) {
    warnings.push_back(StrCat("The query demanded ", NameOf(demanded),
                              " evidence, but the scan is ", NameOf(ConsistencyOf(scan)), "."));
  }
  WarnOfFields(scan, warnings);
  return warnings;
}

}  // namespace pagewarden::scan
