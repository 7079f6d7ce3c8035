// Which of a scan's lists were read whole, for the operations that compare two scans.
#pragma once

#include "service/ask/reach.h"
#include "service/engine/engine.h"

namespace pagewarden::engine {

Result<ask::Reach> LoadReach(Engine& engine, const scan::Scan& scan);

}  // namespace pagewarden::engine
