// What a whole scan proves. This is the only licence for the word "all".
#pragma once

#include <string>
#include <vector>

#include "service/scan/state/state.h"

namespace pagewarden::scan {

v1::Consistency ConsistencyOf(const Scan& scan);

v1::Completion CompletionOf(const Scan& scan);
bool IsComplete(const Scan& scan);
bool IsExhaustive(const Scan& scan);

// The fields of conditions and aggregates that were looked for and never found.
std::vector<std::string> UnseenTestedFields(const Scan& scan);

std::vector<std::string> Warnings(const Scan& scan);

}  // namespace pagewarden::scan
