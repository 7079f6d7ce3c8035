// Files, the environment and randomness.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "service/source/source.h"

namespace pagewarden::io {

// Refuses a file of more than `max_bytes`.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes = 1'000'000);

// Reads a file each time, so that a rotated secret takes effect at once. An error never quotes the
// value.
absl::StatusOr<std::string> ReadSecret(const source::Secret& secret);

// Of this process's container or service unit, in bytes.
std::optional<int64_t> MemoryLimit();

// Those that this process may run on.
int CoreCount();

std::string RandomBytes(size_t count);
std::string RandomHex(size_t bytes);

}  // namespace pagewarden::io
