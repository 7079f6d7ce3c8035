// A field of a record as a query names it, and comparisons with its value.
#pragma once

#include <compare>
#include <optional>
#include <string>

#include "service/base/json.h"
#include "service/base/status.h"

namespace pagewarden::reduce {

struct Field {
  std::string name;
  json::Path path;

  // A dotted path or a JSON Pointer. `where` names the request's field in an error.
  static absl::StatusOr<Field> Parse(string_view name, string_view where);
};

// Reads `text` as the type of `value`: number, boolean, RFC 3339 instant or text. Empty if it is
// not of that type, or if the type has no order.
std::optional<std::strong_ordering> Compare(json::Value value, string_view text);

// Whether both versions are numbers or both instants, and `version` is the later.
bool IsLaterVersion(string_view version, string_view than);

}  // namespace pagewarden::reduce
