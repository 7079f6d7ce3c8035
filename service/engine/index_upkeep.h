// Keeps the index behind ListScans in step with the scans.
#pragma once

#include "service/engine/engine.h"

namespace pagewarden::engine {

// In the same order, as a report would show them. Empty for one that is gone or cannot be read.
Result<std::vector<std::optional<store::StoredScan>>> LoadListed(
    Engine& engine, const std::vector<std::string>& scan_ids);

// Enters the scans that are due as they now stand, and removes those that have expired.
Task<> RefreshIndex(Engine& engine);

// Enters the scans of an earlier release's index, and their worklists, for about that long. Returns
// whether none is left.
Result<bool> MigrateIndex(Engine& engine, absl::Duration patience);
// How long a call helps with that.
inline constexpr absl::Duration kMigrationPatience = absl::Seconds(2);

// For a listing, which must leave nothing out.
Task<absl::Status> RequireWholeIndex(Engine& engine);

}  // namespace pagewarden::engine
