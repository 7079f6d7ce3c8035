// Paging of our own listings, as AIP-158 describes it.
#pragma once

#include <string>

#include "service/base/status.h"

namespace pagewarden {

// A page ends once it is past this, so that it fits gRPC's default of 4 MB.
inline constexpr size_t kMaxListingBytes = 3'000'000;

// 100 if unset, and at most 1,000.
absl::StatusOr<int> ListingSize(int page_size);

// `listing` stands for the request's other fields: a token fits only the listing that it came from.
std::string PageToken(string_view listing, string_view position);

// The position; empty for an empty token.
absl::StatusOr<std::string> ReadPageToken(string_view listing, string_view token);
// The same for a position that is a count.
absl::StatusOr<int> ReadPageIndex(string_view listing, string_view token);

}  // namespace pagewarden
