#include "service/scan/walk/paging.h"

#include <algorithm>

#include "service/scan/state/journal.h"
#include "service/scan/state/stop.h"
#include "service/scan/walk/admission.h"
#include "service/scan/walk/doubt.h"
#include "service/scan/walk/duplicates.h"
#include "service/scan/walk/ending.h"
#include "service/scan/walk/ranges.h"
#include "service/scan/walk/seam.h"
#include "service/scan/walk/session.h"
#include "service/scan/walk/trial.h"
#include "service/source/continuation.h"
#include "service/source/style.h"

namespace pagewarden::scan {
namespace {

using source::Fault;
using source::Page;
using source::Pagination;
using Verdict = std::optional<v1::Stop>;

// Whether this request is the one more that is sent once an exact total is reached.
bool ChecksTotal(const Turn& turn) {
  const Pagination& pagination = turn.source().pagination;
  const stored::v1::Pass& pass = turn.pass();
  if (pagination.flag || pagination.advances_by_page_size || !pass.has_latest_total() ||
      pass.received() < pass.latest_total()) {
    return false;
  }
  // Deletions behind a cursor lower the total while records still lie ahead of it.
  return pagination.style->counts() || !turn.findings().total_moved();
}

std::optional<Fault> Distrust(const Turn& turn, const Page& page) {
  for (size_t i = 0; i < page.records.size(); ++i) {
    const auto param = ContradictedParam(turn.source(), turn.walk.params(), page.records[i].value);
    if (!param) continue;
    return Fault{v1::STOP_REASON_FILTER_IGNORED,
                 StrCat("record ", i + 1, " of the page goes against the parameter ", *param)};
  }
  const auto& snapshot = turn.source().snapshot;
  if (!snapshot || (page.ends_by_rule && page.records.empty())) return std::nullopt;
  const Secrets& secrets = turn.secrets;
  const auto lost = [&](string_view how) {
    return Fault{v1::STOP_REASON_SNAPSHOT_UNAVAILABLE,
                 StrCat("the snapshot at ", snapshot->from.Text(), " ", how)};
  };
  if (!page.snapshot) return lost("is missing");
  if (secrets.has_snapshot() && secrets.snapshot().text() != page.snapshot->text()) {
    return lost("differs from the first page's");
  }
  if (page.snapshot->text().size() > source::kMaxCursorBytes)
    return lost(StrCat("is past the limit of ", Grouped(source::kMaxCursorBytes), " bytes"));
  if (snapshot->to && !CanCarry(*snapshot->to, *page.snapshot)) return lost("cannot be sent back");
  return std::nullopt;
}

void CountPage(const Turn& turn, const Page& page, v1::JournalEntry& entry) {
  Scan& scan = turn.scan();
  v1::Progress& progress = *scan.mutable_progress();
  const auto size = static_cast<int>(page.records.size());
  progress.set_pages(progress.pages() + 1);
  turn.walk.set_pages(turn.walk.pages() + 1);
  progress.set_empty_pages(progress.empty_pages() + (size == 0 ? 1 : 0));
  progress.set_records_received(progress.records_received() + size);
  if (turn.pass().pages() == 0 && page.total == size) turn.pass().set_whole_first_page(size);
  turn.pass().set_pages(turn.pass().pages() + 1);
  turn.pass().set_received(turn.pass().received() + size);
  entry.set_records_received(size);
  turn.walk.clear_attempt();
  turn.secrets.clear_redirect();

  if (!page.incomplete.empty() && turn.findings().incomplete().empty()) {
    turn.findings().set_incomplete(StrCat("page ", turn.walk.pages(), " ", page.incomplete));
  }
  NoteEnvelope(turn, page);
}

void NoteTotal(const Turn& turn, int64_t total) {
  Scan& scan = turn.scan();
  stored::v1::Pass& pass = turn.pass();
  const bool exact = !turn.source().pagination.total_is_estimate;
  if (exact) pass.set_latest_total(total);
  // After a restart the total is that of a narrower query.
  if (pass.restarted()) return;
  if (exact) {
    if (turn.walk.has_upstream_total() && turn.walk.upstream_total() != total) {
      turn.findings().set_total_moved(true);
    }
    pass.set_smallest_total(pass.has_smallest_total() ? std::min(pass.smallest_total(), total)
                                                      : total);
  }
  turn.walk.set_upstream_total(total);
  if (!HasManyWalks(scan)) scan.mutable_progress()->set_upstream_total(total);
}

void NoteLandmarks(const Turn& turn, const Page& page) {
  const source::Source& source = turn.source();
  Secrets& secrets = turn.secrets;
  if (page.total) NoteTotal(turn, *page.total);
  if (page.snapshot && !secrets.has_snapshot()) {
    *secrets.mutable_snapshot() = *page.snapshot;
    if (turn.findings().snapshot().empty()) {
      turn.findings().set_snapshot(source.snapshot->secret
                                       ? Fingerprint(secrets, page.snapshot->text())
                                       : Printable(page.snapshot->text()));
    }
  }
  if (source.checkpoint && !page.records.empty()) {
    // With no usable key the older checkpoint stays, which only means more to read again.
    const json::Value key = page.records.back().value.At(source.checkpoint->key);
    if (key.is_text_or_number() && key.text().size() <= source::kMaxCursorBytes &&
        CanCarry(source.checkpoint->to, source::ScalarOf(key))) {
      *secrets.mutable_checkpoint() = source::ScalarOf(key);
    }
  }
}

// A full page of equal keys is a walk that is stuck, not one that has ended. Upstream may cap the
// size silently, so a page as large as any before it may be full too.
bool EndsOnRepeat(const Turn& turn, const Page& page) {
  const int64_t size = std::ssize(page.records);
  const int asked = turn.page_size();
  const bool may_be_full =
      (asked > 0 && size >= asked) || (size > 1 && size >= turn.pass().largest_page());
  return turn.source().pagination.end_on_repeat && page.stands_still && !may_be_full;
}

// For a walk whose offsets count positions, some of which hold no record.
Advance AdvanceByPosition(const Turn& turn, const Page& page) {
  const Pagination& pagination = turn.source().pagination;
  const int64_t position = std::stoll(page.continuation.next->text()) - pagination.start;
  turn.pass().mutable_seam()->set_offset(position);
  if (page.ends_by_rule || page.more == false) return End{position};
  if (pagination.flag)
    return page.more ? Advance(*page.continuation.next) : MissingFlag(pagination);
  if (!page.total) return Fault{.detail = "the page has no total at " + pagination.total->Text()};
  return position >= *page.total ? Advance(End{position}) : *page.continuation.next;
}

// Whether this is a second page that holds just what the first did.
bool RepeatsOnlyPage(const Turn& turn, const Page& page, const Deduplicated& counts) {
  const stored::v1::Pass& pass = turn.pass();
  return pass.pages() == 1 && !pass.restarted() && !page.records.empty() &&
         counts.new_to_walk == 0 && std::ssize(page.records) == pass.distinct() &&
         !turn.source().pagination.style->ends_without_cursor();
}

// Records with no id are all new, so only a whole page that comes again shows a walk that is stuck.
// Equal lines may well fill two pages alike, so a page of nothing else shows nothing.
bool RepeatsAPage(const Page& page, SeenUpdate& seen) {
  std::string digest;
  bool varies = false;
  for (const source::Record& record : page.records) {
    digest = Digest({digest, record.value.raw()});
    varies = varies || record.value.raw() != page.records[0].value.raw();
  }
  return varies && !seen.Add(SeenUpdate::kPage, digest);
}

// Rules 2 and 3, for a walk without the seam check.
Advance AdvanceAfter(const Turn& turn, const Page& page, bool checks_total, int new_ids,
                     SeenUpdate& seen) {
  const Pagination& pagination = turn.source().pagination;
  const source::Continuation& continuation = page.continuation;
  const bool empty = page.records.empty();
  if (page.ends_by_rule || page.more == false) return End{};
  if (pagination.flag && !page.more) return MissingFlag(pagination);
  if (!pagination.flag && EndsOnRepeat(turn, page)) return End{};
  if (continuation.fault) return *continuation.fault;

  const bool passes_empty_pages = pagination.empty_pages == Pagination::EmptyPages::kContinue;
  if (!pagination.flag) {
    if (checks_total && new_ids == 0 && !(empty && passes_empty_pages)) return End{};
    const bool ends_when_empty = !pagination.style->ends_without_cursor() ||
                                 pagination.empty_pages == Pagination::EmptyPages::kEnd;
    if (empty && ends_when_empty) return End{};
  }
  if (pagination.flag && !continuation.next) {
    return Fault{.detail = "the page promises more but gives no cursor"};
  }
  if (continuation.next && empty && !passes_empty_pages) {
    return Fault{.detail = "an empty page says to go on, and pagination.empty_pages is not set"};
  }

  if (page.stands_still && pagination.style->counts()) return OffsetIsStuck();
  if (page.stands_still ||
      (continuation.next && !pagination.style->counts() &&
       !seen.Add(SeenUpdate::kCursor, StrCat(turn.pass().second(), ":", turn.walk.restarts(), ":",
                                             continuation.next->text())))) {
    return Fault{v1::STOP_REASON_CURSOR_REPEATED,
                 "upstream gave a cursor that it had given before"};
  }
  const bool stale = turn.source().id.empty()
                         ? RepeatsAPage(page, seen)
                         : !empty && new_ids == 0 && !turn.pass().in_restart_overlap();
  if (auto fault = CountStalePage(turn, stale)) return *std::move(fault);
  if (!continuation.next) return End{};
  return *continuation.next;
}

Verdict Follow(const Turn& turn, const Page& page, const Advance& advance) {
  if (const auto* fault = std::get_if<Fault>(&advance))
    return MakeStop(fault->reason, fault->detail);
  if (const auto* end = std::get_if<End>(&advance)) return JudgeEnding(turn, page, *end);
  const auto& cursor = std::get<source::Scalar>(advance);
  *turn.secrets.mutable_cursor() = cursor;
  turn.walk.set_cursor_fingerprint(Fingerprint(turn.secrets, cursor.text()));
  if (page.continuation.counts) turn.findings().set_counted_url(true);
  return std::nullopt;
}

Verdict Take(const Turn& turn, const Page& page, v1::JournalEntry& entry) {
  Scan& scan = turn.scan();
  SeenUpdate seen(turn);
  const bool seam = UsesSeam(turn.source());
  if (seam && !Joins(turn, page, seen)) {
    CountPage(turn, page, entry);
    const Advance advance = AdvanceAfterGap(turn, page);
    if (!std::holds_alternative<End>(advance)) entry.set_note("may hide a gap; stepping back");
    return Conclude(turn, Follow(turn, page, advance), /*matched=*/false);
  }

  const bool checks_total = !seam && ChecksTotal(turn);
  Deduplicated counts = Deduplicate(turn, page, seen);
  const bool repeats_only_page = !seam && RepeatsOnlyPage(turn, page, counts) &&
                                 (checks_total || turn.source().pagination.may_be_unpaged) &&
                                 page.more != true;
  const bool rereads = seam || repeats_only_page || turn.pass().in_restart_overlap() ||
                       (checks_total && counts.new_to_walk == 0);
  const int duplicates = counts.repeated_in_page + (rereads ? 0 : counts.repeated_from_earlier);
  const bool unexplained =
      turn.source().pagination.overlap ? counts.repeated_in_page > 0 : duplicates > 0;
  if (unexplained) turn.findings().set_repeated_id(true);
  scan.mutable_progress()->set_duplicates(scan.progress().duplicates() + duplicates);
  if (unexplained && scan.query().on_duplicate() == v1::DUPLICATE_POLICY_STOP) {
    return MakeStop(v1::STOP_REASON_DUPLICATE_RECORD,
                    StrCat("page ", turn.walk.pages() + 1, " repeats ", Counted(duplicates, "id"),
                           ", and the query says to stop on that"));
  }

  CountPage(turn, page, entry);
  NoteLandmarks(turn, page);
  stored::v1::Pass& pass = turn.pass();
  pass.set_distinct(pass.distinct() + counts.new_to_walk);
  if (counts.new_to_walk > 0) pass.set_in_restart_overlap(false);
  if (pass.second()) {
    turn.findings().set_second_walk_only(turn.findings().second_walk_only() + counts.new_to_scan);
  }
  const Advance advance = seam                ? AdvanceAfterJoin(turn, page)
                          : repeats_only_page ? End{.by_repeat = true}
                          : turn.source().pagination.advances_by_page_size
                              ? AdvanceByPosition(turn, page)
                              : AdvanceAfter(turn, page, checks_total, counts.new_to_walk, seen);
  pass.set_largest_page(std::max(pass.largest_page(), static_cast<int>(page.records.size())));
  Verdict verdict = Follow(turn, page, advance);
  CountOwnRecords(turn, counts.candidates, seen);
  if (!verdict && ShouldSplit(turn)) verdict = WindowReached(turn.source());

  const int matched_before = scan.progress().records_matched();
  verdict = Admit(turn, counts.candidates, std::move(verdict), seen);
  entry.set_records_new(counts.new_to_scan);
  entry.set_records_matched(scan.progress().records_matched() - matched_before);
  return verdict;
}

// Deletions while the ranges were read explain their shortfall, if the total has fallen as far.
Verdict TakeRecount(const Turn& turn, const Page& page, v1::JournalEntry& entry) {
  const int64_t found = turn.seed().range().recount_against();
  CountPage(turn, page, entry);
  entry.set_note("asking for the total again, since the ranges held fewer records");
  if (!page.total)
    return MakeStop(v1::STOP_REASON_INVALID_PAGE, "the page has no total to check the ranges by");
  if (*page.total > found) return RangesFellShort(found, *page.total, /*is_total=*/true);
  turn.walk.set_upstream_total(*page.total);
  turn.findings().set_single_response(true);
  return MakeStop(v1::STOP_REASON_END_OF_COLLECTION, "the total is that of the ranges");
}

}  // namespace

Verdict TakePage(const Turn& turn, const source::Reply& reply, bool ends_by_rule,
                 v1::JournalEntry& entry) {
  const Secrets& secrets = turn.secrets;
  source::Sent sent{secrets.has_cursor() ? &secrets.cursor() : nullptr, turn.page_size(),
                    turn.pass().received()};
  if (turn.source().session && turn.source().session->number_to)
    sent.number = source::RequestNumber(secrets.session());
  const auto read = ReadPage(turn.source(), reply, sent, ends_by_rule);
  const Page* page = std::get_if<Page>(&read);
  std::optional<Fault> fault = page != nullptr ? Distrust(turn, *page) : std::get<Fault>(read);
  if (!fault) fault = NoteKeys(turn, *page);
  if (fault) return MakeStop(fault->reason, fault->detail);
  RenewSession(turn, reply);
  if (turn.seed().range().has_recount_against()) return TakeRecount(turn, *page, entry);
  if (turn.pass().has_awaiting_trial()) return TakeTrial(turn, *page, entry);
  return Take(turn, *page, entry);
}

bool IsPastTheEnd(const Turn& turn, int status) {
  if (turn.pass().has_awaiting_trial()) return false;
  const bool not_found = status == 404 || status == 416;
  if (UsesSeam(turn.source())) return not_found && turn.pass().seam().offset() > 0;
  return (not_found || ReachesPastWindow(turn)) && ChecksTotal(turn);
}

Verdict TakeAbsentPage(const Turn& turn, v1::JournalEntry& entry) {
  return Take(turn, Page{.ends_by_rule = true}, entry);
}

bool RestartWalk(const Turn& turn) {
  Scan& scan = turn.scan();
  Secrets& secrets = turn.secrets;
  const auto& checkpoint = turn.source().checkpoint;
  // A restart that got no further than the one before would go round for ever.
  const bool stuck = turn.pass().restarted() && turn.pass().in_restart_overlap();
  if (!scan.query().restart_on_expiry() || !checkpoint || !secrets.has_checkpoint() || stuck ||
      turn.pass().has_awaiting_trial()) {
    return false;
  }
  *secrets.mutable_restart_from() = secrets.checkpoint();
  secrets.clear_cursor();
  secrets.clear_redirect();
  secrets.clear_snapshot();
  secrets.clear_session();
  turn.walk.clear_attempt();

  stored::v1::Pass& pass = turn.pass();
  pass.clear_pages();
  pass.clear_received();
  pass.clear_stale_pages();
  pass.clear_latest_total();
  pass.clear_seam();
  pass.clear_stray_page_count();
  pass.set_restarted(true);
  pass.set_in_restart_overlap(true);

  turn.walk.set_restarts(turn.walk.restarts() + 1);
  scan.mutable_progress()->set_restarts(scan.progress().restarts() + 1);
  turn.findings().set_restart_condition(StrCat(absl::StrJoin(checkpoint->key, "."), " from ",
                                               Printable(secrets.checkpoint().text()),
                                               " on, sent as ", checkpoint->to.Text()));
  Append(scan,
         EventEntry(v1::JOURNAL_KIND_RESTART, "the cursor expired; going on from the checkpoint",
                    turn.now),
         turn.writes);
  return true;
}

}  // namespace pagewarden::scan
