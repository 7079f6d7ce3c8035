#include "service/scan/sorting.h"

namespace pagewarden::scan {

Sorting Sort(const Turn& turn, const source::Page& page, Learner& learner) {
  const Scan& scan = turn.scan();
  const bool keeps_newest = scan.query().on_duplicate() == v1::DUPLICATE_POLICY_KEEP_NEWEST;
  Sorting sorting;
  sorting.candidates.reserve(page.records.size());
  learner.Expect(page.records.size());
  absl::flat_hash_set<string_view> in_page(page.records.size());
  std::vector<Mark> marks;
  marks.reserve(page.records.size());
  for (const source::Record& record : page.records)
    marks.push_back(learner.Foresee(IdKindOfWalk(scan), record.id));

  for (auto mark = marks.begin(); const source::Record& record : page.records) {
    const bool first_in_page = in_page.insert(record.id).second;
    const bool new_to_walk = learner.Add(*mark++);
    const bool new_to_scan =
        new_to_walk && (!scan.walk().second() || learner.Add(Learner::kId, record.id));
    sorting.new_to_walk += new_to_walk ? 1 : 0;
    sorting.new_to_scan += new_to_scan ? 1 : 0;
    if (!new_to_walk) ++(first_in_page ? sorting.repeated_from_earlier : sorting.repeated_in_page);

    const bool is_newer = !new_to_scan && keeps_newest &&
                          reduce::IsLaterVersion(record.version, learner.VersionOf(record.id));
    if (!new_to_scan && !is_newer) continue;
    if (keeps_newest) learner.SetVersion(record.id, record.version);
    sorting.candidates.push_back({record.id, record.version, record.value, is_newer});
  }
  return sorting;
}

}  // namespace pagewarden::scan
