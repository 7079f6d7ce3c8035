// W3C Trace Context. The service makes no spans: it passes a caller's context on.
#pragma once

#include <string>

#include "service/base/text.h"

namespace pagewarden {

// The header in version 00, or empty if it is not valid. A later version is cut to the fields that
// 00 has, so nothing but hex digits from a caller goes further.
std::string ReadTraceparent(string_view header);

// Of what ReadTraceparent gave.
string_view TraceIdOf(string_view traceparent);

}  // namespace pagewarden
