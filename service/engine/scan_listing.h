// The upkeep of the index behind ListScans.
#pragma once

#include "service/engine/engine.h"

namespace pagewarden::engine {

// Enters the scans that are due as they now stand, and removes those that have expired.
Task<> RefreshIndex(Engine& engine);

}  // namespace pagewarden::engine
