#include "service/engine/scan_access.h"

#include "service/access/end_user.h"
#include "service/engine/runner.h"
#include "service/io/system.h"
#include "service/scan/records/label.h"
#include "service/scan/state/secret_params.h"
#include "service/store/encryption.h"

namespace pagewarden::engine {
namespace {

constexpr int kMaxAmendAttempts = 200;

Result<store::StoredScan> LoadByLabel(Engine& engine, const Call& call, const scan::LabelRef& ref,
                                      store::Groups groups) {
  CO_ASSIGN_OR_RETURN(const auto ids,
                      co_await engine.labels.ScansOf(call.caller.AsOwner(), ref.label));
  int stopped = 0;
  for (const std::string& id : ids) {
    auto stored = co_await engine.scans.Load(id, groups);
    if (ReasonOf(stored.status()) == v1::ERROR_REASON_SCAN_NOT_FOUND) continue;
    CO_RETURN_IF_ERROR(stored.status());
    const bool is_running =
        scan::IsOpen(stored->scan) && absl::Now() < scan::Deadline(stored->scan);
    if (!is_running && stopped++ == ref.back) co_return stored;
  }
  if (ids.empty()) co_return store::ScanNotFound();
  co_return Error(v1::ERROR_REASON_SCAN_NOT_FOUND,
                  StrCat("this caller has ", Counted(stopped, "stopped scan"), " with the label ",
                         Quoted(ref.label)));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const source::Source>> FindSource(const Call& call,
                                                                 const std::string& name) {
  if (!call.caller.Has(access::Role::kAgent)) {
    return Error(v1::ERROR_REASON_ACCESS_DENIED, "only a principal with the agent role may scan");
  }
  if (name.empty()) return Invalid("query.source", "is required; ListSources gives the names");
  const auto& sources = call.settings->sources;
  if (sources.contains(name) && access::MayScan(call.principal(), name)) return sources.at(name);
  std::vector<std::string> names;
  for (const auto& [allowed, source] : sources) {
    if (access::MayScan(call.principal(), allowed)) names.push_back(allowed);
  }
  return Error(v1::ERROR_REASON_SOURCE_NOT_FOUND,
               StrCat("this caller has no source ", Quoted(name),
                      names.empty() ? "" : "; did you mean " + Quoted(Nearest(name, names)) + "?"));
}

absl::StatusOr<std::string> CallerTokenFor(const Call& call, const source::Source& source) {
  return access::CallerTokenFor(call.settings->policy, call.settings->sources, call.caller, source);
}

bool HaveSameSecretParams(const Call& call, const scan::Scan& one, const scan::Scan& other) {
  if (!scan::HasSecretParams(one) && !scan::HasSecretParams(other)) return true;
  const auto values_of = [&call](const scan::Scan& scan) {
    scan::Secrets secrets;
    std::ignore =
        store::Decrypt(call.settings->keys, scan.sealed(), store::EncryptionContext(scan), secrets);
    std::vector<std::string> values = scan::SecretValuesOf(secrets);
    std::ranges::sort(values);
    return values;
  };
  return !values_of(one).empty() && values_of(one) == values_of(other);
}

absl::Status CheckAccess(const Engine& engine, const Call& call, const scan::Scan& scan,
                         access::Permission permission) {
  RETURN_IF_ERROR(access::Authorize(call.caller, scan.owner(), permission, store::ScanNotFound()));
  return permission == access::Permission::kUse
             ? CheckStillAllowed(engine, scan.owner(), scan.query())
             : absl::OkStatus();
}

Result<store::StoredScan> LoadFor(Engine& engine, const Call& call, const std::string& scan_id,
                                  access::Permission permission, store::Groups groups) {
  const auto label = scan::LabelRef::Parse(scan_id);
  CO_ASSIGN_OR_RETURN(store::StoredScan stored,
                      co_await (label ? LoadByLabel(engine, call, *label, groups)
                                      : engine.scans.Load(scan_id, groups)));
  CO_RETURN_IF_ERROR(CheckAccess(engine, call, stored.scan, permission));
  co_return stored;
}

absl::Status CheckStillAllowed(const Engine& engine, const stored::v1::Owner& owner,
                               const v1::Query& query) {
  const auto exists = [&engine](const std::string& name) {
    return engine.settings->sources.contains(name);
  };
  // The rows of an answer have no source of their own.
  if ((query.source().empty() || exists(query.source())) &&
      std::ranges::all_of(owner.grants(), exists, &stored::v1::Grant::source) &&
      access::AllowedOwner(engine.settings->policy, owner, query) != nullptr) {
    return absl::OkStatus();
  }
  return Error(
      v1::ERROR_REASON_ACCESS_DENIED,
      StrCat("the caller is no longer allowed ", query.source(),
             owner.grants_size() > 1 ? " and its relations" : "", " with these parameters"));
}

bool SeesContents(const Engine& engine, const Call& call, const stored::v1::Owner& owner,
                  const v1::Query& query) {
  return call.caller.Owns(owner) && CheckStillAllowed(engine, owner, query).ok();
}

Result<store::StoredScan> Amend(Engine& engine, const Call& call, const std::string& scan_id,
                                access::Permission permission, const Amendment& amendment) {
  for (int attempt = 0; attempt < kMaxAmendAttempts; ++attempt) {
    CO_ASSIGN_OR_RETURN(store::StoredScan stored,
                        co_await LoadFor(engine, call, scan_id, permission));
    scan::Writes writes;
    CO_ASSIGN_OR_RETURN(const bool changed, co_await amendment(stored.scan, writes));
    if (!changed) co_return stored;
    CO_ASSIGN_OR_RETURN(const bool committed,
                        co_await engine.scans.Commit(stored.scan, stored.version,
                                                     store::Changes::Of(stored.scan, writes), {},
                                                     call.settings->retention));
    if (committed) {
      if (const auto runner = engine.runners.Find(stored.scan.id())) runner->Recheck();
      co_return stored;
    }
    // A fast scan commits in a steady rhythm; fall out of step with it.
    co_await io::Sleep(absl::Microseconds(4) * static_cast<uint8_t>(io::RandomBytes(1)[0]));
  }
  co_return Error(v1::ERROR_REASON_STORE_UNAVAILABLE, "the scan kept changing; repeat the call");
}

}  // namespace pagewarden::engine
