// DiffScans. It works a chunk at a time, so other calls are served between its reads.
#include "service/ask/diff.h"
#include "service/engine/answers.h"
#include "service/engine/operations.h"
#include "service/engine/reach.h"
#include "service/engine/scan_access.h"
#include "service/io/system.h"

namespace pagewarden::engine {
namespace {

Result<scan::Chunk> ReadChunk(Engine& engine, const Call& call, const scan::Scan& scan, int index) {
  if (*call.hangup) co_return absl::CancelledError("the caller has left");
  CO_ASSIGN_OR_RETURN(auto chunks, co_await engine.scans.ReadChunks(scan.id(), index, index + 1));
  co_return std::move(chunks[0]);
}

}  // namespace

Result<v1::DiffScansResponse> DiffScans(Engine& engine, const Call& call,
                                        const v1::DiffScansRequest& request) {
  using ask::Diff;
  CO_ASSIGN_OR_RETURN(const scan::ReplyLimits limits,
                      RowLimits(request.max_rows(), request.max_bytes()));
  std::array<ask::Table, 2> tables;
  CO_ASSIGN_OR_RETURN(tables[Diff::kOld],
                      co_await LoadTable(engine, call, "old", request.old_scan_id()));
  CO_ASSIGN_OR_RETURN(tables[Diff::kNew],
                      co_await LoadTable(engine, call, "new", request.new_scan_id()));
  CO_RETURN_IF_ERROR(ask::CheckComparable(tables[0].scan, tables[1].scan));
  if (!HaveSameSecretParams(call, tables[0].scan, tables[1].scan))
    co_return Error(
        v1::ERROR_REASON_WRONG_STATE,
        "the scans cannot be compared: a secret parameter differs, so they may be of two accounts");
  std::array reach = {ask::Reach(), ask::Reach()};
  for (const Diff::Side side : {Diff::kOld, Diff::kNew}) {
    CO_ASSIGN_OR_RETURN(reach[side], co_await LoadReach(engine, tables[side].scan));
  }

  Diff diff(tables[0].scan, io::RandomBytes(16), std::move(reach));
  for (const Diff::Side side : {Diff::kOld, Diff::kNew}) {
    for (int index = 0; index < tables[side].scan.log().chunks(); ++index) {
      CO_ASSIGN_OR_RETURN(const scan::Chunk chunk,
                          co_await ReadChunk(engine, call, tables[side].scan, index));
      diff.Index(side, chunk);
    }
  }
  diff.Compare();
  for (const Diff::Side side : {Diff::kNew, Diff::kOld}) {
    for (const int index : diff.ChunksToReread(side)) {
      CO_ASSIGN_OR_RETURN(const scan::Chunk chunk,
                          co_await ReadChunk(engine, call, tables[side].scan, index));
      CO_RETURN_IF_ERROR(diff.Reread(side, chunk));
    }
  }

  v1::DiffScansResponse response;
  v1::Answer& answer = *response.mutable_answer();
  for (const char* column : {"change", "id", "record", "fields"}) answer.add_columns(column);
  answer.set_row_count(diff.rows().size());
  *answer.mutable_changes() = diff.counts();
  ask::ClaimForDiff(tables, absl::Now(), answer);
  CO_RETURN_IF_ERROR(co_await HandOutRows(engine, call, tables, diff.rows(), limits, answer));
  co_return response;
}

}  // namespace pagewarden::engine
