// The time that a scan spends in the pauses that responses call for.
#pragma once

#include "service/scan/state/state.h"

namespace pagewarden::scan {

void BeginPause(Scan& scan, absl::Time now, absl::Duration length);

// For a stop: what is left of a pause never passes.
void EndPauses(Scan& scan, absl::Time now);

// As far as it has passed.
absl::Duration TimePaused(const Scan& scan, absl::Time now);

}  // namespace pagewarden::scan
