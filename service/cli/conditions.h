// Conditions as people type them, for --where and --stop-when.
#pragma once

#include <string>

#include "pagewarden/v1/query.pb.h"
#include "service/base/status.h"

namespace pagewarden::cli {

// "stars>=100", "not owner.login in a,b", "deleted_at exists", "name = a or name = b".
absl::StatusOr<v1::Condition> ParseCondition(string_view text);

// A warning if "name = a or b" was read as one value; otherwise empty.
std::string DoubtAbout(string_view text, const v1::Condition& parsed);

// Without the white space and the quotes around it.
std::string Unquoted(string_view text);

}  // namespace pagewarden::cli
