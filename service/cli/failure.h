// What to tell someone whose command has failed.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace pagewarden::cli {

// Lines for standard error. Where the service was not reached, or wants a token, they say what to
// do.
std::string Explain(const absl::Status& failure);

}  // namespace pagewarden::cli
