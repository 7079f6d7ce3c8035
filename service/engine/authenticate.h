// Finds the principal behind a call.
#pragma once

#include <string>
#include <vector>

#include "service/engine/engine.h"

namespace pagewarden::engine {

// What a front door can tell of its peer.
struct Presented {
  std::string authorization;  // The header's value.
  // Of a client certificate that the listener has verified.
  std::vector<std::string> certificate_names;
  absl::Time certificate_expires = absl::InfiniteFuture();
};

// The token of an authorization header; empty if its scheme is not Bearer.
std::optional<string_view> BearerToken(string_view authorization);

// A token, if there is one, decides alone.
Result<access::Caller> Authenticate(Engine& engine, const access::Policy& policy,
                                    const Presented& presented);

}  // namespace pagewarden::engine
