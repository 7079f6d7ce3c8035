// Finds the principal behind a call.
#pragma once

#include "service/access/identity.h"
#include "service/engine/engine.h"

namespace pagewarden::engine {

// A token, if there is one, decides alone.
Result<access::Caller> Authenticate(Engine& engine, const access::Policy& policy,
                                    const access::Presented& presented);

}  // namespace pagewarden::engine
