// Which scans a listing holds, and how it shows them.
#pragma once

#include <string>
#include <vector>

#include "pagewarden/v1/scan_service.pb.h"
#include "service/scan/state/state.h"

namespace pagewarden::scan {

v1::ScanSummary SummaryOf(const Scan& scan, int delivered, absl::Time now);

// Without the white space and capitals that pasting may bring.
std::string SearchTerm(const v1::ListScansRequest& filter);

bool Meets(const v1::ScanSummary& scan, const v1::ListScansRequest& filter);

// The index has each scan under all its traits. A filter reads the narrowest trait that it implies.
std::vector<std::string> TraitsOf(const Scan& scan);
std::string TraitOf(const v1::ListScansRequest& filter);

// Most trouble first.
void Rank(google::protobuf::RepeatedPtrField<v1::ScanCounts>& sources);

}  // namespace pagewarden::scan
