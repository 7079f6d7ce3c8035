// Exact arithmetic on JSON numbers, which are passed as their text.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "service/base/text.h"

namespace pagewarden::reduce {

std::strong_ordering CompareNumbers(string_view left, string_view right);

// Equal for equal numbers, such as 1, 1.0 and 10e-1.
std::string NumberKey(string_view number);

// Whether the number is within 400 digits of the decimal point, as every double is. An exact sum
// with 1e999999999 would take a gigabyte.
bool IsSummable(string_view number);

// Each number must be summable, or a sum of such.
std::string AddNumbers(string_view left, string_view right);

// Rounded to 12 more decimal places than `sum` has.
std::string DivideNumber(string_view sum, int64_t count);

}  // namespace pagewarden::reduce
