// Starting, resuming and cancelling scans.
#include "service/access/revocation.h"
#include "service/base/trace.h"
#include "service/engine/enrolment.h"
#include "service/engine/operations.h"
#include "service/engine/runner.h"
#include "service/engine/scan_access.h"
#include "service/io/log.h"
#include "service/io/metrics.h"
#include "service/io/system.h"
#include "service/scan/lifecycle.h"
#include "service/scan/records/record_log.h"
#include "service/scan/relations/stages.h"
#include "service/scan/report/report.h"
#include "service/scan/start.h"
#include "service/store/encryption.h"

namespace pagewarden::engine {
namespace {

absl::StatusOr<scan::Sources> FindSources(const Call& call, const v1::Query& query) {
  ASSIGN_OR_RETURN(const auto scanned, FindSource(call, query.source()));
  ASSIGN_OR_RETURN(const std::vector<std::string> names, scan::StageNames(query));
  scan::Sources sources;
  for (const std::string& name : names) {
    if (name.empty()) return Invalid("query", "has an empty name in across or with");
    const std::string sibling = StrCat(scanned->provider, "_", name);
    const bool is_short = !scanned->provider.empty() &&
                          std::ssize(sources) != query.across_size() &&
                          call.settings->sources.contains(sibling);
    ASSIGN_OR_RETURN(sources.emplace_back(), FindSource(call, is_short ? sibling : name));
  }
  return sources;
}

// For a resume, which keeps the scan's tokens if it brings none. Returns whether it changed any.
absl::StatusOr<bool> RenewCallerTokens(const Call& call, const scan::Sources& sources,
                                       scan::Scan& scan) {
  if (call.caller.upstream_tokens.empty()) return false;
  scan::Secrets secrets;
  RETURN_IF_ERROR(
      store::Decrypt(call.settings->keys, scan.sealed(), store::EncryptionContext(scan), secrets));
  bool changed = false;
  for (auto& [stage, given] : *secrets.mutable_given()) {
    ASSIGN_OR_RETURN(const std::string token, CallerTokenFor(call, *sources[stage]));
    if (token.empty() || token == given.token()) continue;
    given.set_token(token);
    changed = true;
  }
  *scan.mutable_sealed() =
      store::Encrypt(call.settings->keys, secrets, store::EncryptionContext(scan));
  return changed;
}

v1::StartScanResponse HandleOf(const scan::Scan& scan) {
  v1::StartScanResponse response;
  response.set_scan_id(scan.id());
  response.set_next_ref(scan::Reference::First(scan).Text());
  *response.mutable_budget() = scan.allowance().budget();
  response.set_query_digest(scan.query_digest());
  return response;
}

// What a repeated request gets: the scan that the first one started.
Result<v1::StartScanResponse> EarlierHandle(Engine& engine, const Call& call,
                                            const scan::Scan& wanted) {
  CO_ASSIGN_OR_RETURN(const store::StoredScan earlier, co_await engine.scans.Load(wanted.id()));
  if (earlier.scan.query_digest() == wanted.query_digest() &&
      HaveSameSecretParams(call, earlier.scan, wanted))
    co_return HandleOf(earlier.scan);
  co_return Error(v1::ERROR_REASON_CURSOR_QUERY_MISMATCH,
                  "this request_id was used with another query");
}

void Audit(string_view event, const Call& call, const scan::Scan& scan) {
  io::LogAudit(event, {{"scan_id", scan.id()},
                       {"source", scan.query().source()},
                       {"principal", call.caller.Name()},
                       {"end_user", call.caller.end_user},
                       {"tenant", call.principal().tenant},
                       {"trace_id", TraceIdOf(call.traceparent)}});
}

}  // namespace

Result<v1::StartScanResponse> StartScan(Engine& engine, const Call& call,
                                        const v1::StartScanRequest& request) {
  const config::Settings& settings = *call.settings;
  CO_ASSIGN_OR_RETURN(const scan::Sources sources, FindSources(call, request.query()));
  v1::StartScanRequest pinned = request;
  stored::v1::Owner owner = call.caller.AsOwner();
  if (scan::HasRelations(request.query())) {
    for (const auto& source : sources) access::Grant(call.principal(), source->name, owner);
  } else {
    CO_RETURN_IF_ERROR(access::ApplyPins(call.principal(), *sources[0], *pinned.mutable_query()));
    // The query will not show that it keeps to a pin on a secret parameter.
    if (std::ranges::any_of(sources[0]->params,
                            [](const auto& param) { return param.second.secret; }))
      access::Grant(call.principal(), sources[0]->name, owner);
  }
  const scan::Entropy entropy{io::RandomHex(scan::kScanIdBytes), io::RandomBytes(16),
                              io::RandomBytes(16)};
  CO_ASSIGN_OR_RETURN(
      scan::State state,
      scan::Start(pinned, owner, sources, settings.BudgetPolicyFor(call.principal(), sources),
                  entropy, absl::Now()));
  scan::Scan& scan = state.scan;
  scan.set_traceparent(call.traceparent);
  for (int stage = 0; stage < scan.stages_size(); ++stage) {
    CO_ASSIGN_OR_RETURN(const std::string token, CallerTokenFor(call, *sources[stage]));
    if (!token.empty()) (*state.secrets.mutable_given())[stage].set_token(token);
  }
  if (!request.request_id().empty()) {
    CO_ASSIGN_OR_RETURN(*scan.mutable_id(),
                        co_await engine.scans.NameRequest(scan.owner(), request.request_id(),
                                                          scan.id(), settings.retention));
  }
  *scan.mutable_sealed() =
      store::Encrypt(settings.keys, state.secrets, store::EncryptionContext(scan));
  if (!request.request_id().empty()) {
    auto earlier = co_await EarlierHandle(engine, call, scan);
    if (ReasonOf(earlier.status()) != v1::ERROR_REASON_SCAN_NOT_FOUND) co_return earlier;
  }
  for (int stage = 0; stage < scan.stages_size(); ++stage) {
    scan.mutable_stages(stage)->set_paged_lately(
        co_await engine.paging.Has(scan.owner().tenant(), scan.terms(stage).paging_key()));
  }
  CO_RETURN_IF_ERROR(co_await Enrol(engine, call, scan));
  CO_ASSIGN_OR_RETURN(const bool created, co_await engine.scans.Create(scan, settings.retention));
  if (!created) co_return co_await EarlierHandle(engine, call, scan);
  Audit("scan started", call, scan);
  metrics::ScanStarted(scan.query().source());
  if (scan.background()) engine.runners.For(scan.id())->Kick();
  co_return HandleOf(scan);
}

Result<v1::ResumeScanResponse> ResumeScan(Engine& engine, const Call& call,
                                          const v1::ResumeScanRequest& request) {
  bool resumed = false;
  const Amendment resume = [&](scan::Scan& scan, scan::Writes& writes) -> Result<bool> {
    if (scan.has_answer())
      co_return Error(v1::ERROR_REASON_NOT_RESUMABLE, "these are the rows of an answer; ask again");
    CO_ASSIGN_OR_RETURN(const scan::Sources sources, FindSources(call, scan.query()));
    const double least_cost =
        std::ranges::min(sources, {}, &source::Source::cost_per_request)->cost_per_request;
    CO_ASSIGN_OR_RETURN(
        resumed,
        scan::Resume(scan, request, call.settings->BudgetPolicyFor(call.principal(), sources),
                     least_cost, absl::Now(), writes));
    const bool reauthorized = access::Reauthorize(call.caller, scan);
    CO_ASSIGN_OR_RETURN(const bool renewed, RenewCallerTokens(call, sources, scan));
    if (!call.traceparent.empty()) scan.set_traceparent(call.traceparent);
    if (resumed) CO_RETURN_IF_ERROR(co_await Enrol(engine, call, scan));
    co_return resumed || reauthorized || renewed;
  };
  CO_ASSIGN_OR_RETURN(const auto stored, co_await Amend(engine, call, request.scan_id(),
                                                        access::Permission::kUse, resume));
  if (resumed) Audit("scan resumed", call, stored.scan);
  if (stored.scan.background()) engine.runners.For(stored.scan.id())->Kick();
  v1::ResumeScanResponse response;
  *response.mutable_budget() = stored.scan.allowance().budget();
  co_return response;
}

Result<v1::CancelScanResponse> CancelScan(Engine& engine, const Call& call,
                                          const v1::CancelScanRequest& request) {
  bool cancelled = false;
  const Amendment cancel = [&](scan::Scan& scan, scan::Writes& writes) -> Result<bool> {
    co_return cancelled = scan::Cancel(scan, absl::Now(), writes);
  };
  CO_ASSIGN_OR_RETURN(const auto stored, co_await Amend(engine, call, request.scan_id(),
                                                        access::Permission::kCancel, cancel));
  if (cancelled) {
    Audit("scan cancelled", call, stored.scan);
    co_await Withdraw(engine, stored.scan);
  }
  v1::CancelScanResponse response;
  response.set_already_stopped(!cancelled);
  *response.mutable_status() =
      scan::StatusOf(stored.scan, stored.read.sent, absl::Now(),
                     SeesContents(engine, call, stored.scan.owner(), stored.scan.query()));
  co_return response;
}

}  // namespace pagewarden::engine
