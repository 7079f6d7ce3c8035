// Where a walk goes after a page.
#pragma once

#include <optional>
#include <variant>

#include "service/scan/state.h"
#include "service/source/page.h"

namespace pagewarden::scan {

// The source's end condition holds.
struct End {
  // Under the seam check, how many records the collection has by position.
  std::optional<int64_t> position;
};

// The next cursor, the end, or what is wrong with the continuation.
using Course = std::variant<source::Scalar, End, source::Fault>;

source::Fault MissingFlag(const source::Pagination& pagination);

// NO_PROGRESS at the third stale page in a row.
std::optional<source::Fault> CountStalePage(Scan& scan, bool stale);

}  // namespace pagewarden::scan
