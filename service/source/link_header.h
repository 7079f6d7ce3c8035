// RFC 8288's Link header.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "service/base/text.h"

namespace pagewarden::source {

// The target of the "next" relation, if there is one. Fails on a malformed header, or on two
// different next links: taking either for "no next link" would end a scan early.
absl::StatusOr<std::optional<std::string>> NextLink(string_view header);

// False if it has only links that are not about paging, such as a gateway's "preload".
bool LinksToPages(string_view header);

}  // namespace pagewarden::source
