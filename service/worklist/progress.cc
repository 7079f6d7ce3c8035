#include "service/worklist/progress.h"

#include "service/worklist/permission.h"

namespace pagewarden::worklist {
namespace {

// Counts the entry if its fate is final, and returns whether it is.
bool CountIfSettled(const Worklist& list, const Entry& entry, absl::Time now,
                    v1::ItemCounts& counts) {
  const v1::ItemState state = StateOf(list, entry, now);
  if (state == v1::ITEM_STATE_SET_ASIDE) {
    counts.set_set_aside(counts.set_aside() + 1);
  } else if (state != v1::ITEM_STATE_RECEIPTED) {
    return false;
  } else if (entry.worklist_id() != list.view().worklist_id()) {
    counts.set_receipted_elsewhere(counts.receipted_elsewhere() + 1);
  } else if (entry.outcome() == v1::OUTCOME_DONE) {
    counts.set_done(counts.done() + 1);
  } else if (entry.outcome() == v1::OUTCOME_FAILED) {
    counts.set_failed(counts.failed() + 1);
  } else {
    counts.set_skipped(counts.skipped() + 1);
  }
  return true;
}

// "3 done, 1 failed", without the zeros.
std::string NonZero(std::initializer_list<std::pair<int, string_view>> counts) {
  std::vector<std::string> parts;
  for (const auto& [count, label] : counts) {
    if (count > 0) parts.push_back(StrCat(Grouped(count), " ", label));
  }
  return absl::StrJoin(parts, ", ");
}

std::string DescribeApproval(const v1::Worklist& view) {
  if (!view.awaits_approval())
    return view.approved_by().empty() ? "not needed" : "given by " + view.approved_by();
  return "needed, since " + ApprovalReason(view);
}

}  // namespace

v1::ItemCounts CountsOf(const Worklist& list, const WorkProgress& progress,
                        std::span<const Row> unsettled, absl::Time now) {
  v1::ItemCounts counts = progress.settled();
  counts.set_total(list.view().counts().total());
  counts.set_waiting(counts.total() - progress.next());
  for (const Row& row : unsettled) {
    if (CountIfSettled(list, row.entry, now, counts)) continue;
    switch (StateOf(list, row.entry, now)) {
      case v1::ITEM_STATE_CLAIMED:
        counts.set_claimed(counts.claimed() + 1);
        break;
      case v1::ITEM_STATE_IN_DOUBT:
        counts.set_in_doubt(counts.in_doubt() + 1);
        break;
      default:
        counts.set_waiting(counts.waiting() + 1);
    }
  }
  return counts;
}

std::vector<size_t> Choose(const Worklist& list, WorkProgress& progress, std::span<const Row> rows,
                           size_t wanted, absl::Time now) {
  const size_t known = progress.unsettled_size();
  progress.clear_unsettled();
  std::vector<size_t> again;
  std::vector<size_t> chosen;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i >= known) {
      if (chosen.size() == wanted || progress.unsettled_size() >= kMaxUnsettled) break;
      progress.set_next(progress.next() + 1);
    }
    if (CountIfSettled(list, rows[i].entry, now, *progress.mutable_settled())) continue;
    *progress.add_unsettled() = rows[i].item;
    if (CanOffer(list, rows[i].entry, now)) (i < known ? again : chosen).push_back(i);
  }
  // Last, so that an item which keeps failing holds up no other.
  again.resize(std::min(again.size(), wanted - chosen.size()));
  chosen.insert(chosen.end(), again.begin(), again.end());
  return chosen;
}

std::string DescribeAction(std::span<const v1::ItemCounts> worklists, bool some_expired) {
  const std::string doubt =
      some_expired ? "unknown for a worklist that has expired; otherwise " : "";
  int done = 0;
  int failed = 0;
  int skipped = 0;
  int open = 0;
  for (const v1::ItemCounts& counts : worklists) {
    done += counts.done();
    failed += counts.failed();
    skipped += counts.skipped();
    open += counts.claimed() + counts.in_doubt();
  }
  const int receipts = done + failed + skipped;
  if (receipts + open == 0) return doubt + "none";
  std::string text = doubt + Counted(receipts, "receipt");
  if (receipts > 0) {
    StrAppend(&text, " (", NonZero({{done, "done"}, {failed, "failed"}, {skipped, "skipped"}}),
              ")");
  }
  if (open > 0) StrAppend(&text, "; ", Counted(open, "item"), " handed out with no receipt yet");
  return text;
}

std::string Describe(const v1::Worklist& view) {
  const v1::ItemCounts& counts = view.counts();
  const v1::Difference& difference = view.difference();
  std::string text = StrCat("Worklist ", view.worklist_id(), " for the job ", Quoted(view.job()),
                            ": ", Counted(counts.total(), "item"), "\nScan: ", view.claim(), "\n");
  const auto line = [&text](string_view label, const std::string& value) {
    if (!value.empty()) StrAppend(&text, label, ": ", value, "\n");
  };
  line("Approval", DescribeApproval(view));
  line("Items", NonZero({{counts.waiting(), "waiting"},
                         {counts.claimed(), "claimed"},
                         {counts.in_doubt(), "in doubt"},
                         {counts.set_aside(), "set aside"},
                         {counts.done(), "done"},
                         {counts.failed(), "failed"},
                         {counts.skipped(), "skipped"},
                         {counts.receipted_elsewhere(), "receipted elsewhere"}}));
  line("Left out", NonZero({{difference.already_receipted().count(), "with a receipt already"}}));
  if (const int unknown = difference.receipts_of_unknown_collection(); unknown > 0) {
    line("Warning", StrCat(Counted(unknown, "receipt"),
                           " named no collection, and may be for a record of the same id in "
                           "another. To act on these records, use a new job."));
  }
  line("Against worklist " + difference.earlier_worklist_id(),
       NonZero({{difference.added().count(), "added"},
                {difference.changed().count(), "changed"},
                {difference.dropped().count(), "dropped"},
                {difference.maybe_added().count(), "maybe added"},
                {difference.maybe_dropped().count(), "maybe dropped"}}));
  if (difference.earlier_worklist_expired())
    line("Not compared", "the job's previous worklist is past its retention");
  return text;
}

}  // namespace pagewarden::worklist
