// A scan's status and report, as callers see them.
#pragma once

#include <string>

#include "service/scan/state.h"

namespace pagewarden::scan {

// What is kept beside a scan, because it changes without the lease.
struct Sidecar {
  int delivered = 0;       // The furthest position that any reply has reached.
  std::string unread_ref;  // The reference to it; empty if nothing was delivered.
  std::string action_taken = "none";
};

v1::ScanStatus StatusOf(const Scan& scan, int delivered, absl::Time now);

// Without `with_contents` it leaves out all that comes from records: the first reference,
// aggregates' values and the restart condition.
v1::ScanReport ReportOf(const Scan& scan, const Sidecar& sidecar, bool with_contents,
                        absl::Time now);

}  // namespace pagewarden::scan
