// What a response's headers say of whether its body is all that there is.
#pragma once

#include "service/source/reply.h"

namespace pagewarden::source {

// For a format with no closing mark: why rows may be missing, or empty if none can be.
std::string SignOfCut(const Reply& reply);

// Whether a Content-Range, in any unit, ends before the total that it gives.
bool RangeEndsEarly(const Reply& reply);

}  // namespace pagewarden::source
