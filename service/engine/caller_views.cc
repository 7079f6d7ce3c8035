// What a caller is, and what it may scan.
#include <re2/re2.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "service/ask/fields.h"
#include "service/base/listing.h"
#include "service/engine/answers.h"
#include "service/engine/operations.h"
#include "service/engine/scan_access.h"
#include "service/source/style.h"

namespace pagewarden::engine {
namespace {

v1::ParamInfo InfoOf(const std::string& name, const source::Param& param) {
  v1::ParamInfo info;
  info.set_name(name);
  info.set_description(param.description);
  info.set_type(std::string(source::NameOf(param.type)));
  info.set_required(param.required);
  info.set_secret(param.secret);
  if (param.default_value)
    info.set_default_value(param.secret ? source::kSecretMask : *param.default_value);
  if (!param.secret) info.mutable_one_of()->Assign(param.one_of.begin(), param.one_of.end());
  if (param.pattern) info.set_pattern(param.pattern->pattern());
  return info;
}

v1::SourceInfo InfoOf(const Call& call, const std::shared_ptr<const source::Source>& shared) {
  const source::Source& source = *shared;
  v1::SourceInfo info;
  info.set_name(source.name);
  info.set_description(source.description);
  info.set_consistency(source.consistency);
  const auto allowance =
      scan::Allow({}, call.settings->BudgetPolicyFor(call.principal(), {shared})).value();
  *info.mutable_ceiling() = allowance.ceiling();
  *info.mutable_default_budget() = allowance.budget();
  if (source.page_size) {
    info.set_default_page_size(source.page_size->preferred);
    info.set_max_page_size(source.page_size->max);
  }
  info.set_provider(source.provider);
  info.set_needs_caller_token(std::holds_alternative<source::CallerAuth>(
      AuthFor(call.settings->policy, call.principal(), source)));
  info.set_unpaged(source.pagination.style->kind() == source::Style::Kind::kNone &&
                   !source.export_job);
  info.set_single_record(source.single_record);
  if (source.split) info.set_split_key(json::FormatPointer(source.split->key));
  info.set_is_export(source.export_job.has_value());
  info.set_concurrency(source.concurrency);
  for (const auto& [name, params] : source.parents) {
    if (!access::MayScan(call.principal(), name)) continue;
    v1::Relation& relation = *info.add_parents();
    relation.set_source(name);
    relation.mutable_params()->insert(params.begin(), params.end());
  }
  for (const std::string& name : source.children) {
    if (access::MayScan(call.principal(), name)) info.add_children(name);
  }
  v1::Query pinned;
  pinned.set_source(source.name);
  std::ignore = access::ApplyPins(call.principal(), source, pinned);
  for (auto [name, param] : source.params) {
    if (pinned.params().contains(name)) {
      param.required = false;
      param.default_value = pinned.params().at(name);
      param.one_of = {*param.default_value};
    }
    *info.add_params() = InfoOf(name, param);
  }
  return info;
}

bool HasWords(const source::Source& source, const std::vector<std::string>& words) {
  const std::string text =
      words.empty() ? "" : absl::AsciiStrToLower(StrCat(source.name, " ", source.description));
  return std::ranges::all_of(
      words, [&text](const std::string& word) { return absl::StrContains(text, word); });
}

// One of the tenant's latest, with whole records, that this caller could have made itself.
Result<std::optional<scan::Scan>> EarlierScan(Engine& engine, const Call& call,
                                              const source::Source& source) {
  constexpr int kScansToTry = 20;
  v1::ListScansRequest filter;
  filter.set_source(source.name);
  CO_ASSIGN_OR_RETURN(const auto entries,
                      co_await engine.index.Read(call.principal().tenant, filter, {}, kScansToTry));
  const bool is_pinned = call.principal().pins.contains(source.name);
  for (const store::ScanIndex::Entry& entry : entries) {
    auto stored = co_await engine.scans.Load(entry.scan_id);
    if (!stored.ok()) continue;
    const scan::Scan& scan = stored->scan;
    const bool is_usable = scan.log().chunks() > 0 &&
                           (!source.fields || scan.query().fields().empty()) &&
                           scan::ScannedTerms(scan).contract_digest() == source.contract_digest;
    if (is_usable && ((!is_pinned && scan.owner().end_user().empty()) ||
                      SeesContents(engine, call, scan.owner(), scan.query())))
      co_return std::optional(std::move(stored->scan));
  }
  co_return std::optional<scan::Scan>();
}

Result<scan::Scan> ScanOnePage(Engine& engine, const Call& call, const source::Source& source,
                               const v1::DescribeSourceRequest& request) {
  if (source.export_job)
    co_return Error(v1::ERROR_REASON_WRONG_STATE, "it would start an export job");
  v1::StartScanRequest start;
  start.mutable_query()->set_source(source.name);
  *start.mutable_query()->mutable_params() = request.params();
  start.mutable_budget()->set_max_pages(1);
  start.mutable_budget()->set_max_requests(
      1 + (source.session ? static_cast<int>(source.session->open.size()) : 0));
  start.set_purpose("to learn the names of its fields");
  start.set_background(true);
  CO_ASSIGN_OR_RETURN(const auto started, co_await StartScan(engine, call, start));
  CO_ASSIGN_OR_RETURN(ask::Table table,
                      co_await LoadTable(engine, call, source.name, started.scan_id()));
  CO_RETURN_IF_ERROR(co_await AwaitStop(
      engine, call, table, std::min(call.AnswerBy(absl::Now()), absl::Now() + absl::Seconds(20))));
  co_return std::move(table.scan);
}

}  // namespace

Result<v1::DescribeSourceResponse> DescribeSource(Engine& engine, const Call& call,
                                                  const v1::DescribeSourceRequest& request) {
  CO_ASSIGN_OR_RETURN(const auto source, FindSource(call, request.source()));
  v1::DescribeSourceResponse response;
  *response.mutable_source() = InfoOf(call, source);
  CO_ASSIGN_OR_RETURN(std::optional<scan::Scan> scan, co_await EarlierScan(engine, call, *source));
  response.set_note(scan ? "from an earlier scan" : "from one page");
  if (!scan) {
    auto sampled = co_await ScanOnePage(engine, call, *source, request);
    if (!sampled.ok()) {
      response.set_note(StrCat("no fields are known yet, and no page could be read: ",
                               sampled.status().message()));
      co_return response;
    }
    scan = *std::move(sampled);
  }
  if (scan->log().chunks() == 0) {
    const std::string why = scan::IsOpen(*scan) ? "it has not come yet"
                            : scan->progress().pages() == 0 &&
                                    scan->stop().reason() == v1::STOP_REASON_REQUEST_LIMIT_EXCEEDED
                                ? "its one request failed; a scan would say why"
                                : scan->stop().detail();
    response.set_note("one page brought no records: " + why);
    co_return response;
  }
  CO_ASSIGN_OR_RETURN(const auto chunks, co_await engine.scans.ReadChunks(scan->id(), 0, 1));
  for (v1::FieldInfo& field : ask::FieldsIn(*scan, chunks[0]))
    *response.add_fields() = std::move(field);
  co_return response;
}

Result<v1::ListSourcesResponse> ListSources(Engine& /*engine*/, const Call& call,
                                            const v1::ListSourcesRequest& request) {
  CO_ASSIGN_OR_RETURN(const int size, ListingSize(request.page_size()));
  CO_RETURN_IF_ERROR(scan::CheckNote("search", request.search()));
  const std::string listing = "sources" + request.search();
  CO_ASSIGN_OR_RETURN(const std::string after, ReadPageToken(listing, request.page_token()));
  const std::vector<std::string> words = absl::StrSplit(
      absl::AsciiStrToLower(request.search()), absl::ByAnyChar(" \t\r\n,"), absl::SkipEmpty());
  v1::ListSourcesResponse response;
  for (const auto& [name, source] : call.settings->sources) {
    if (!access::MayScan(call.principal(), name) || !HasWords(*source, words)) continue;
    response.set_total_size(response.total_size() + 1);
    if (name <= after) continue;
    if (response.sources_size() < size) {
      *response.add_sources() = InfoOf(call, source);
    } else if (response.next_page_token().empty()) {
      response.set_next_page_token(PageToken(listing, response.sources(size - 1).name()));
    }
  }
  co_return response;
}

Result<v1::GetCallerResponse> GetCaller(Engine& /*engine*/, const Call& call,
                                        const v1::GetCallerRequest& /*request*/) {
  const access::Principal& principal = call.principal();
  v1::GetCallerResponse response;
  response.set_principal(principal.name);
  response.set_tenant(principal.tenant);
  for (const access::Role role : principal.roles)
    response.add_roles(access::kRoleNames[static_cast<size_t>(role)]);
  response.set_end_user(call.caller.end_user);
  response.set_local(principal.is_local());
  co_return response;
}

}  // namespace pagewarden::engine
