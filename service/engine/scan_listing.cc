// ListScans and CountScans.
#include "absl/strings/strip.h"
#include "service/base/listing.h"
#include "service/engine/index_upkeep.h"
#include "service/engine/operations.h"
#include "service/engine/scan_access.h"
#include "service/scan/report/listing.h"

namespace pagewarden::engine {
namespace {

using Cursor = store::ScanIndex::Cursor;

// How many scans one page looks at, where the index has only part of the filter.
constexpr int kMaxExamined = 2000;
constexpr int kMinScansPerRead = 8;
constexpr int kMaxScansPerRead = 200;
constexpr string_view kNewer = ">";

// A caller who oversees nobody is looked up under its own name.
v1::ListScansRequest AsIndexed(const Call& call, v1::ListScansRequest filter) {
  if (!call.caller.Oversees())
    filter.set_principal(store::ScanIndex::OwnedBy(call.caller.AsOwner()));
  return filter;
}

// Empty unless the caller may see the scan, and it meets the filter.
std::optional<v1::ScanSummary> Listed(const Engine& engine, const Call& call,
                                      const v1::ListScansRequest& filter,
                                      const std::optional<store::StoredScan>& stored) {
  if (!stored || !CheckAccess(engine, call, stored->scan, access::Permission::kWatch).ok())
    return std::nullopt;
  v1::ScanSummary summary = scan::SummaryOf(stored->scan, stored->read.sent, absl::Now());
  return scan::Meets(summary, filter) ? std::optional(std::move(summary)) : std::nullopt;
}

struct Page {
  std::vector<v1::ScanSummary> scans;  // Nearest to the cursor first.
  std::optional<Cursor> rest;          // Set if more may follow.
};

Result<Page> ReadPage(Engine& engine, const Call& call, const v1::ListScansRequest& filter,
                      Cursor cursor, int size) {
  const v1::ListScansRequest indexed = AsIndexed(call, filter);
  Page page;
  size_t bytes = 0;
  for (int examined = 0; examined < kMaxExamined;) {
    const int wanted = size + 1 - static_cast<int>(page.scans.size());
    const int most = std::clamp(std::max(wanted, examined), kMinScansPerRead, kMaxScansPerRead);
    CO_ASSIGN_OR_RETURN(const auto entries,
                        co_await engine.index.Read(call.principal().tenant, indexed, cursor, most));
    std::vector<std::string> ids;
    ids.reserve(entries.size());
    for (const store::ScanIndex::Entry& entry : entries) ids.push_back(entry.scan_id);
    CO_ASSIGN_OR_RETURN(const auto scans, co_await LoadListed(engine, ids));
    for (size_t i = 0; i < entries.size(); ++i, ++examined) {
      if (auto summary = Listed(engine, call, filter, scans[i])) {
        if (std::ssize(page.scans) == size || bytes > kMaxListingBytes)
          co_return Page{std::move(page.scans), cursor};
        bytes += summary->ByteSizeLong();
        page.scans.push_back(*std::move(summary));
      }
      cursor.Pass(entries[i]);
    }
    if (std::ssize(entries) < most) co_return page;
  }
  page.rest = cursor;
  co_return page;
}

// The filters behind one source's figures, in the order of ReadCounts.
void AddFilters(const v1::ListScansRequest& source, std::vector<v1::ListScansRequest>& filters) {
  for (const v1::Verdict verdict :
       {v1::VERDICT_OPEN, v1::VERDICT_EXHAUSTIVE, v1::VERDICT_UNPROVEN, v1::VERDICT_PARTIAL})
    filters.emplace_back(source).set_verdict(verdict);
  filters.emplace_back(source).set_throttled(true);
}

v1::ScanCounts ReadCounts(std::vector<int>::const_iterator& next) {
  v1::ScanCounts counts;
  counts.set_open(*next++);
  counts.set_exhaustive(*next++);
  counts.set_unproven(*next++);
  counts.set_partial(*next++);
  counts.set_throttled(*next++);
  counts.set_total(counts.open() + counts.exhaustive() + counts.unproven() + counts.partial());
  return counts;
}

}  // namespace

Result<v1::ListScansResponse> ListScans(Engine& engine, const Call& call,
                                        const v1::ListScansRequest& request) {
  if (!v1::Completion_IsValid(request.state()))
    co_return Invalid("state", "must be OPEN, COMPLETE or PARTIAL");
  if (!v1::StopReason_IsValid(request.stop_reason()))
    co_return Invalid("stop_reason", "must be a StopReason");
  if (!v1::Verdict_IsValid(request.verdict()))
    co_return Invalid("verdict", "must be OPEN, EXHAUSTIVE, UNPROVEN or PARTIAL");
  v1::ListScansRequest filter = request;
  filter.clear_page_size();
  filter.clear_page_token();
  const std::string listing = "scans " + filter.SerializeAsString();
  CO_ASSIGN_OR_RETURN(const int size, ListingSize(request.page_size()));
  CO_ASSIGN_OR_RETURN(const std::string token, ReadPageToken(listing, request.page_token()));
  v1::ListScansResponse response;
  // Not even a page token may show that another principal has scans.
  if (!call.caller.Oversees() && !filter.principal().empty() &&
      filter.principal() != call.principal().name)
    co_return response;

  if (const std::string term = scan::SearchTerm(filter); scan::IsId(term)) {
    CO_ASSIGN_OR_RETURN(const auto scans, co_await LoadListed(engine, {term}));
    if (auto summary = Listed(engine, call, filter, scans[0]))
      *response.add_scans() = *std::move(summary);
    co_return response;
  }

  CO_RETURN_IF_ERROR(co_await RequireWholeIndex(engine));
  const auto give_token = [&](const Cursor& cursor) {
    *(cursor.newer ? response.mutable_previous_page_token() : response.mutable_next_page_token()) =
        PageToken(listing, StrCat(cursor.newer ? kNewer : "", cursor.cut));
  };
  Cursor start;
  if (!token.empty()) {
    start = {std::string(absl::StripPrefix(token, kNewer)), absl::StartsWith(token, kNewer)};
    const Cursor back{start.cut, !start.newer};
    CO_ASSIGN_OR_RETURN(const Page behind, co_await ReadPage(engine, call, filter, back, 0));
    if (behind.rest) give_token(back);
  }
  CO_ASSIGN_OR_RETURN(Page page, co_await ReadPage(engine, call, filter, start, size));
  if (page.rest) give_token(*page.rest);
  if (start.newer) std::ranges::reverse(page.scans);
  for (v1::ScanSummary& scan : page.scans) *response.add_scans() = std::move(scan);
  co_return response;
}

Result<v1::CountScansResponse> CountScans(Engine& engine, const Call& call,
                                          const v1::CountScansRequest& request) {
  CO_ASSIGN_OR_RETURN(const bool is_whole, co_await MigrateIndex(engine, kMigrationPatience));
  const std::string& tenant = call.principal().tenant;
  v1::ListScansRequest all = AsIndexed(call, {});
  *all.mutable_since() = request.since();

  // Most sources of a provider have no scans, and are not worth five figures.
  std::vector<v1::ListScansRequest> sources;
  for (const auto& [name, source] : call.settings->sources)
    sources.emplace_back(all).set_source(name);
  CO_ASSIGN_OR_RETURN(const std::vector<int> totals, co_await engine.index.Count(tenant, sources));
  std::vector<v1::ListScansRequest> filters;
  AddFilters(all, filters);
  for (size_t i = 0; i < sources.size(); ++i) {
    if (totals[i] > 0) AddFilters(sources[i], filters);
  }
  CO_ASSIGN_OR_RETURN(const std::vector<int> figures, co_await engine.index.Count(tenant, filters));

  v1::CountScansResponse response;
  response.set_incomplete(!is_whole);
  auto next = figures.begin();
  *response.mutable_all() = ReadCounts(next);
  while (next != figures.end()) {
    const std::string& source = filters[next - figures.begin()].source();
    (*response.add_sources() = ReadCounts(next)).set_source(source);
  }
  scan::Rank(*response.mutable_sources());
  co_return response;
}

}  // namespace pagewarden::engine
