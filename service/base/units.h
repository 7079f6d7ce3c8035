// Sizes and durations as people write them.
#pragma once

#include <optional>

#include "absl/time/time.h"
#include "service/base/text.h"

namespace pagewarden {

// "8MB", "64KiB" or "1000". Empty unless it is positive.
std::optional<int64_t> ParseBytes(string_view text);
// "250ms", "1h30m" or "30d". Empty unless it is positive and at most ten years.
std::optional<absl::Duration> ParseSpan(string_view text);

}  // namespace pagewarden
