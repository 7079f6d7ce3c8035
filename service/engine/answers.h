// What the operations over kept scans share.
#pragma once

#include <span>

#include "service/ask/answer.h"
#include "service/ask/rows.h"
#include "service/engine/engine.h"
#include "service/scan/records/delivery.h"

namespace pagewarden::engine {

// A scan of the caller's, as a report would show it.
Result<ask::Table> LoadTable(Engine& engine, const Call& call, const std::string& name,
                             const std::string& scan_id);

// Returns when the table's scan has stopped, or at `until`, or when the caller hangs up.
Task<absl::Status> AwaitStop(Engine& engine, const Call& call, ask::Table& table, absl::Time until);

absl::StatusOr<scan::ReplyLimits> RowLimits(int max_rows, int max_bytes);

// Puts the first rows into the answer, and keeps the rest for NextPage.
Task<absl::Status> HandOutRows(Engine& engine, const Call& call, std::span<const ask::Table> tables,
                               ask::Rows& rows, const scan::ReplyLimits& limits,
                               v1::Answer& answer);

}  // namespace pagewarden::engine
