// Small values that change by compare-and-set, so that the rules for changing them stay in the
// core.
#pragma once

#include <string>
#include <vector>

#include "service/store/redis.h"

namespace pagewarden::store {

// An empty value stands for no key.
struct Change {
  std::string key;
  std::string from;
  std::string to;
  absl::Duration lifetime;  // Zero is for ever. A change from a value to itself only checks it.
};

// The keys of one call share a hash tag.
Result<std::vector<std::string>> ReadCells(Redis& redis, const std::vector<std::string>& keys);

// Makes all the changes, or none and returns false if a key no longer holds `from`.
Result<bool> SwapCells(Redis& redis, const std::vector<Change>& changes);

}  // namespace pagewarden::store
