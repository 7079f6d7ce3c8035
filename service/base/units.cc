#include "service/base/units.h"

#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace pagewarden {

std::optional<int64_t> ParseBytes(string_view text) {
  static constexpr std::array<std::pair<string_view, double>, 8> kUnits = {{{"kb", 1e3},
                                                                            {"mb", 1e6},
                                                                            {"gb", 1e9},
                                                                            {"tb", 1e12},
                                                                            {"kib", 0x1p10},
                                                                            {"mib", 0x1p20},
                                                                            {"gib", 0x1p30},
                                                                            {"b", 1}}};
  const std::string lower = absl::AsciiStrToLower(text);
  string_view number = lower;
  double unit = 1;
  for (const auto& [name, size] : kUnits) {
    if (!absl::ConsumeSuffix(&number, name)) continue;
    unit = size;
    break;
  }
  double count = 0;
  if (!absl::SimpleAtod(number, &count) || !(count * unit >= 1 && count * unit <= 1e15)) {
    return std::nullopt;
  }
  return std::llround(count * unit);
}

std::optional<absl::Duration> ParseSpan(string_view text) {
  std::string spelling = absl::StrReplaceAll(absl::AsciiStrToLower(text), {{" ", ""}});
  const bool in_days =
      absl::EndsWith(spelling, "d") && spelling.find_first_of("hms") == std::string::npos;
  if (in_days) spelling.back() = 'h';
  absl::Duration span;
  if (!absl::ParseDuration(spelling, &span)) return std::nullopt;
  if (in_days) span *= 24;
  if (span < absl::Milliseconds(1) || span > absl::Hours(24 * 3653)) return std::nullopt;
  return span;
}

}  // namespace pagewarden
