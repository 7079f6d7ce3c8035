// Whether the policy in force still lets a scan send requests.
#pragma once

#include <optional>

#include "service/access/policy.h"

namespace pagewarden::access {

// The stop, if it does not. `owner` is from AllowedOwner; `source` is null if it is gone.
std::optional<v1::Stop> Revocation(const scan::Scan& scan, const Principal* owner,
                                   const source::Source* source, absl::Time now);

// Lets the scan run for as long as this caller's credential does. Returns whether that changes
// anything, so that a caller with a fresh token can keep an open background scan running.
bool Reauthorize(const Caller& caller, scan::Scan& scan);

}  // namespace pagewarden::access
