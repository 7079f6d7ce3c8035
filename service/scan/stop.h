// Stopping a scan, and what each reason leaves its caller able to do.
#pragma once

#include <string>

#include "service/scan/state.h"

namespace pagewarden::scan {

// With the reason's recovery and resumability.
v1::Stop MakeStop(v1::StopReason reason, std::string detail);

// Stops an open scan over something other than a response, and journals that. A request in flight
// is given up. A scan that was only closing its session stops as its walk ended.
void Halt(Scan& scan, v1::Stop stop, absl::Time now, Writes& writes);

// Stops an open scan. The caller journals it.
void Close(Scan& scan, v1::Stop stop, absl::Time now);

// Whether a request with an unknown outcome may have moved the cursor for good.
bool RisksCursor(const Scan& scan);

// Makes the stop final, because such a request was sent.
void Forfeit(v1::Stop& stop);

}  // namespace pagewarden::scan
