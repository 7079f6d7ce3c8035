// Reports, gaps and journals. None writes anything.
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "service/base/listing.h"
#include "service/engine/operations.h"
#include "service/engine/scan_access.h"
#include "service/engine/worklists.h"
#include "service/scan/lifecycle.h"
#include "service/scan/report/coverage.h"
#include "service/scan/report/report.h"
#include "service/scan/state/journal.h"
#include "service/scan/state/stop.h"

namespace pagewarden::engine {
namespace {

// How many of the journal's entries one call looks through for failures.
constexpr int kEntriesPerSearch = 2000;

// A place in each of a scan's two logs of gaps.
struct GapPosition {
  int failed = 0;
  int unproven = 0;
};

// Up to `count` gaps, the failed ones first. Moves the position past them.
Result<std::vector<v1::Gap>> ReadGaps(Engine& engine, const scan::Scan& scan, GapPosition& at,
                                      int count) {
  if (auto only = scan::OnlyGap(scan)) co_return std::vector{*std::move(only)};
  const stored::v1::Tree& tree = scan.tree();
  at.failed = std::clamp(at.failed, tree.failed_gaps_from(), tree.failed_gaps());
  at.unproven = std::clamp(at.unproven, 0, tree.unproven_gaps());
  const GapPosition from = at;
  at.failed += std::min(count, tree.failed_gaps() - from.failed);
  at.unproven += std::min(count - (at.failed - from.failed), tree.unproven_gaps() - from.unproven);
  CO_ASSIGN_OR_RETURN(auto gaps,
                      co_await engine.scans.ReadFailedGaps(scan.id(), from.failed, at.failed));
  CO_ASSIGN_OR_RETURN(
      auto unproven, co_await engine.scans.ReadUnprovenGaps(scan.id(), from.unproven, at.unproven));
  std::ranges::move(unproven, std::back_inserter(gaps));
  co_return gaps;
}

}  // namespace

Result<v1::ReportResponse> Report(Engine& engine, const Call& call,
                                  const v1::ReportRequest& request) {
  CO_ASSIGN_OR_RETURN(
      auto stored,
      co_await LoadFor(engine, call, request.scan_id(), access::Permission::kWatch,
                       request.status_only() ? store::Groups::kLeftOut : store::Groups::kLoaded));
  scan::Scan& scan = stored.scan;
  // Nobody stops a scan that its caller has abandoned, so it is shown as it would be stopped.
  scan::Writes unwritten;
  scan::Expire(scan, absl::Now(), unwritten);
  const bool sees_contents = SeesContents(engine, call, scan.owner(), scan.query());
  v1::ReportResponse response;
  v1::ScanReport& report = *response.mutable_report();
  if (request.status_only()) {
    report.set_scan_id(scan.id());
    *report.mutable_status() = scan::StatusOf(scan, stored.read.sent, absl::Now(), sees_contents);
    co_return response;
  }
  scan::Sidecar sidecar{stored.read};
  CO_ASSIGN_OR_RETURN(sidecar.action_taken, co_await ActionTaken(engine, scan));
  GapPosition start;
  CO_ASSIGN_OR_RETURN(sidecar.gaps, co_await ReadGaps(engine, scan, start, scan::kGapsInReport));
  report = scan::ReportOf(scan, sidecar, sees_contents, absl::Now());
  co_return response;
}

Result<v1::ListGapsResponse> ListGaps(Engine& engine, const Call& call,
                                      const v1::ListGapsRequest& request) {
  const std::string listing = "gaps " + request.scan_id();
  CO_ASSIGN_OR_RETURN(const int size, ListingSize(request.page_size()));
  CO_ASSIGN_OR_RETURN(const std::string token, ReadPageToken(listing, request.page_token()));
  const std::pair<string_view, string_view> numbers = absl::StrSplit(token, ' ');
  GapPosition at;
  if (!token.empty() && !(absl::SimpleAtoi(numbers.first, &at.failed) &&
                          absl::SimpleAtoi(numbers.second, &at.unproven)))
    co_return Invalid("page_token", "is not one that ListGaps gave");
  CO_ASSIGN_OR_RETURN(
      auto stored, co_await LoadFor(engine, call, request.scan_id(), access::Permission::kWatch));
  scan::Scan& scan = stored.scan;
  scan::Writes unwritten;
  scan::Expire(scan, absl::Now(), unwritten);
  CO_ASSIGN_OR_RETURN(std::vector<v1::Gap> gaps, co_await ReadGaps(engine, scan, at, size));

  const bool sees_contents = SeesContents(engine, call, scan.owner(), scan.query());
  v1::ListGapsResponse response;
  size_t bytes = 0;
  for (v1::Gap& gap : gaps) {
    if (bytes > kMaxListingBytes) {
      --(gap.reason() == v1::STOP_REASON_END_OF_COLLECTION ? at.unproven : at.failed);
      continue;
    }
    if (!sees_contents) scan::HideContents(gap);
    bytes += gap.ByteSizeLong();
    *response.add_gaps() = std::move(gap);
  }
  if (at.failed < scan.tree().failed_gaps() || at.unproven < scan.tree().unproven_gaps())
    response.set_next_page_token(PageToken(listing, StrCat(at.failed, " ", at.unproven)));
  co_return response;
}

Result<v1::ReadJournalResponse> ReadJournal(Engine& engine, const Call& call,
                                            const v1::ReadJournalRequest& request) {
  const std::string listing = "journal " + request.scan_id();
  CO_ASSIGN_OR_RETURN(const int size, ListingSize(request.page_size()));
  CO_ASSIGN_OR_RETURN(int next, ReadPageIndex(listing, request.page_token()));
  if (request.from_sequence() < 0)
    co_return Invalid("from_sequence", "must be positive, or 0 for the start");
  const int from = next = std::max(next, request.from_sequence() - 1);
  CO_ASSIGN_OR_RETURN(
      auto stored, co_await LoadFor(engine, call, request.scan_id(), access::Permission::kWatch));
  const int written = stored.scan.log().journal_entries();
  scan::Writes unwritten;
  scan::Expire(stored.scan, absl::Now(), unwritten);
  const int total = stored.scan.log().journal_entries();
  const int to =
      from + std::clamp(total - from, 0, request.failed_only() ? kEntriesPerSearch : size);

  CO_ASSIGN_OR_RETURN(auto entries, co_await engine.scans.ReadJournal(stored.scan.id(), from,
                                                                      std::min(to, written)));
  for (int i = std::max(from, written); i < to; ++i)
    entries.push_back(unwritten.journal[i - written]);
  const bool sees_contents = SeesContents(engine, call, stored.scan.owner(), stored.scan.query());
  v1::ReadJournalResponse response;
  size_t bytes = 0;
  for (v1::JournalEntry& entry : entries) {
    if (bytes > kMaxListingBytes || response.entries_size() == size) break;
    ++next;
    entry.set_failed(scan::HasFailed(entry));
    if (request.failed_only() && !entry.failed()) continue;
    if (!sees_contents) scan::HideContents(stored.scan, entry);
    bytes += entry.ByteSizeLong();
    *response.add_entries() = std::move(entry);
  }
  response.set_total_size(total);
  if (next < total) response.set_next_page_token(PageToken(listing, StrCat(next)));
  co_return response;
}

}  // namespace pagewarden::engine
