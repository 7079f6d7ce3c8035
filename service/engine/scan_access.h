// Loading and changing a scan on a caller's behalf.
#pragma once

#include <functional>

#include "service/engine/engine.h"

namespace pagewarden::engine {

// SOURCE_NOT_FOUND, with the nearest name, unless the caller may scan it.
absl::StatusOr<std::shared_ptr<const source::Source>> FindSource(const Call& call,
                                                                 const std::string& name);

// See access::CallerTokenFor.
absl::StatusOr<std::string> CallerTokenFor(const Call& call, const source::Source& source);

// False too if that can no longer be told.
bool HaveSameSecretParams(const Call& call, const scan::Scan& one, const scan::Scan& other);

// SCAN_NOT_FOUND or ACCESS_DENIED unless the caller may do this with it. Using a scan also takes
// that its source is still allowed.
absl::Status CheckAccess(const Engine& engine, const Call& call, const scan::Scan& scan,
                         access::Permission permission);

// `scan_id` may be a label. Fails as CheckAccess does.
Result<store::StoredScan> LoadFor(Engine& engine, const Call& call, const std::string& scan_id,
                                  access::Permission permission,
                                  store::Groups groups = store::Groups::kLeftOut);

// ACCESS_DENIED unless the policy in force still allows the owner this query.
absl::Status CheckStillAllowed(const Engine& engine, const stored::v1::Owner& owner,
                               const v1::Query& query);

// Whether the caller may see what comes from the records of a scan or a worklist.
bool SeesContents(const Engine& engine, const Call& call, const stored::v1::Owner& owner,
                  const v1::Query& query);

// Returns whether it changed the scan.
using Amendment = std::function<Result<bool>(scan::Scan&, scan::Writes&)>;

// Changes a scan without its lease, trying again if another commit comes first.
Result<store::StoredScan> Amend(Engine& engine, const Call& call, const std::string& scan_id,
                                access::Permission permission, const Amendment& amendment);

}  // namespace pagewarden::engine
