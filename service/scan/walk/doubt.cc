#include "service/scan/walk/doubt.h"

#include <algorithm>

#include "service/scan/state/stop.h"
#include "service/source/style.h"

namespace pagewarden::scan {
namespace {

using source::MakeDoubt;

constexpr std::array<int64_t, 6> kCommonCaps = {250, 1000, 2000, 3000, 5000, 10'000};

// `ignore` may have been edited since the figure was read.
bool Exceeds(const Turn& turn, const source::Figure& figure, int64_t seen) {
  const auto place = source::Place::Parse(figure.place());
  return figure.value() > seen && !(place && IsIgnored(turn.source(), *place));
}

// For a doubt that a walk with other page boundaries will settle.
bool LeavesToSecondWalk(const Turn& turn) {
  if (turn.can_verify()) turn.findings().set_awaits_second_walk(true);
  return turn.can_verify();
}

void DoubtTotal(const Turn& turn, const source::Figure& total, int64_t records) {
  if (!Exceeds(turn, total, records)) return;
  AddDoubt(turn.walk, MakeDoubt(StrCat(total.place(), " says ", Grouped(total.value()),
                                       ", but the walk ended after ", Counted(records, "record")),
                                source::DeclareOrIgnore("total", total.place())));
}

void DoubtFigures(const Turn& turn, const source::Page& page, const End& end) {
  const stored::v1::Pass& pass = turn.pass();
  if (!pass.restarted()) {
    DoubtTotal(turn, pass.stray_total(), end.position.value_or(pass.distinct()));
  } else {
    DoubtTotal(turn, pass.stray_total(), pass.distinct());
    if (page.envelope.total)
      DoubtTotal(turn, *page.envelope.total, end.position.value_or(pass.received()));
  }
  if (const source::Figure& pages = pass.stray_page_count(); Exceeds(turn, pages, pass.pages())) {
    AddDoubt(turn.walk, MakeDoubt(StrCat(pages.place(), " says ", Counted(pages.value(), "page"),
                                         ", but the walk ended after ", pass.pages()),
                                  "check the source's pagination, or, " +
                                      source::IgnoreAdvice(pages.place())));
  }
}

void DoubtPageSize(const Turn& turn, const source::Page& page) {
  const source::Pagination& pagination = turn.source().pagination;
  const stored::v1::Pass& pass = turn.pass();
  const int asked = turn.page_size();
  if (pass.has_latest_total() || page.more) return;
  const bool is_unpaged = pagination.style->kind() == source::Style::Kind::kNone;
  if (is_unpaged && asked == 0) return DoubtFullPage(turn, page);
  if (asked == 0) return;
  if (is_unpaged && pass.received() == asked) {
    AddDoubt(
        turn.walk,
        MakeDoubt("the one response holds just as many records as were asked for",
                  "scan again with a larger page size, or give the source a style that pages"));
  } else if (pagination.style->ends_without_cursor() && pass.pages() > 1 &&
             pass.received() == asked && pass.largest_page() < asked && !LeavesToSecondWalk(turn)) {
    AddDoubt(turn.walk,
             MakeDoubt("the pages add up to just the page size, which may limit the whole result",
                       "scan again with another page size, or with verify"));
  }
}

}  // namespace

bool IsLikeAPageSize(int64_t count) {
  return count > 0 && (count % 5 == 0 || count % 12 == 0 || count % 16 == 0 || count % 100 == 99);
}

void DoubtFullPage(const Turn& turn, const source::Page& page) {
  const auto& size = page.envelope.page_size;
  const auto& total = page.envelope.total;
  if (!size || size->value() != std::ssize(page.records) ||
      (total && total->value() == size->value()))
    return;
  AddDoubt(turn.walk,
           MakeDoubt(StrCat(size->place(), " says that a page holds ",
                            Counted(size->value(), "record"), ", and the one response is full"),
                     "check the source's pagination, or, " + source::IgnoreAdvice(size->place())));
}

void NoteCursor(const Turn& turn) {
  turn.findings().set_cursor_seen(true);
  if (!turn.terms().paging_key().empty()) turn.stage().set_cursor_seen(true);
}

void NoteEnvelope(const Turn& turn, const source::Page& page) {
  const source::Envelope& envelope = page.envelope;
  for (const source::Doubt& doubt : envelope.partial) AddDoubt(turn.walk, doubt);
  // Some APIs state these on the first page only, and others not on an empty one.
  // After a restart the total is that of a narrower query, so the whole list's stays.
  if (envelope.total &&
      (!turn.pass().restarted() || envelope.total->value() > turn.pass().stray_total().value()))
    *turn.pass().mutable_stray_total() = *envelope.total;
  if (envelope.page_count) *turn.pass().mutable_stray_page_count() = *envelope.page_count;
  if (page.cursor_is_upstreams) NoteCursor(turn);
}

void DoubtEnding(const Turn& turn, const source::Page& page, const End& end) {
  const source::Pagination& pagination = turn.source().pagination;
  const stored::v1::Pass& pass = turn.pass();
  for (const source::Doubt& doubt : page.envelope.more) AddDoubt(turn.walk, doubt);
  DoubtFigures(turn, page, end);
  DoubtPageSize(turn, page);
  // Below a parent, such a rule is mostly there for a list that does not exist.
  const bool was_promised =
      pagination.flag || (turn.findings().cursor_seen() && !turn.source().parents.empty());
  if (page.ends_by_error && pass.pages() > 1 && was_promised) {
    AddDoubt(turn.walk, MakeDoubt("an error status ended the list after a page that promised more",
                                  "scan again, since the list may have been removed meanwhile"));
  }
  if (const auto& used = page.envelope.page_size;
      pagination.advances_by_page_size && used && used->value() < turn.page_size()) {
    AddDoubt(turn.walk,
             MakeDoubt(StrCat(used->place(), " says that pages have ", used->value(),
                              " positions, but the offset advanced by ", turn.page_size()),
                       StrCat("set page_size.max: ", used->value())));
  }
  if (end.by_repeat && !pagination.may_be_unpaged && pass.distinct() > 1 &&
      !LeavesToSecondWalk(turn)) {
    AddDoubt(turn.walk,
             MakeDoubt("the second page repeated the first, so upstream ignores " +
                           pagination.to->Text() + ", and its total may count only that page",
                       "check pagination.to, or set pagination: {style: none} if upstream's "
                       "documentation says that this list does not page"));
  }
  if (pagination.is_assumed && !pass.has_latest_total() && IsLikeAPageSize(pass.received())) {
    AddDoubt(turn.walk, MakeDoubt(StrCat("the list is only assumed not to page, and its ",
                                         Counted(pass.received(), "record"), " may be a full page"),
                                  "declare its paging, or remove pagination.assumed if upstream's "
                                  "documentation says that it has none"));
  }
  if (!pagination.flag && !pass.has_latest_total() &&
      pass.stray_total().value() != pass.distinct() &&
      std::ranges::count(kCommonCaps, pass.distinct()) > 0) {
    turn.findings().set_round_ending(pass.distinct());
  }
}

}  // namespace pagewarden::scan
