// The places besides its own keys in which an open scan is entered: its owner's accounts, the index
// and the roster.
#pragma once

#include "service/engine/engine.h"

namespace pagewarden::engine {

// In the caller's accounts alone. Refuses with QUOTA_EXCEEDED if they have no room.
Task<absl::Status> Book(Engine& engine, const Call& call, store::Accounts::Event event,
                        const scan::Scan& scan);

// Before the scan is stored as open, so that a crash between the two cannot orphan it. Refuses with
// QUOTA_EXCEEDED if the accounts have no room.
Task<absl::Status> Enrol(Engine& engine, const Call& call, const scan::Scan& scan);

// After it is stored as stopped. Whatever fails here is made good later.
Task<> Withdraw(Engine& engine, const scan::Scan& scan);

}  // namespace pagewarden::engine
