#include "service/engine/answers.h"

#include <deque>

#include "service/engine/enrolment.h"
#include "service/engine/runner.h"
#include "service/engine/scan_access.h"
#include "service/io/system.h"
#include "service/scan/lifecycle.h"

namespace pagewarden::engine {
namespace {

constexpr size_t kBytesPerCommit = 2'000'000;

// Stores all the rows, since the claim is about all. Returns the reference past the first `sent`.
Result<std::string> Keep(Engine& engine, const Call& call, scan::Scan& scan,
                         const std::vector<std::string>& rows, size_t sent) {
  CO_RETURN_IF_ERROR(co_await Book(engine, call, store::Accounts::Event::kOpen, scan));
  CO_RETURN_IF_ERROR((co_await engine.scans.Create(scan, call.settings->retention)).status());
  CO_ASSIGN_OR_RETURN(store::StoredScan stored, co_await engine.scans.Load(scan.id()));
  std::string ref;
  for (size_t next = 0; next < rows.size();) {
    if (next == sent) ref = scan::Reference::End(scan).Text();
    std::deque<std::string> numbers;
    std::vector<scan::RecordView> records;
    for (size_t bytes = 0; next < (ref.empty() ? sent : rows.size()) && bytes < kBytesPerCommit;
         bytes += rows[next++].size())
      records.push_back({numbers.emplace_back(StrCat(next + 1)), "", rows[next]});
    scan::Writes writes;
    scan::AppendRecords(scan, records, writes);
    scan.mutable_progress()->set_records_matched(scan.log().records());
    CO_ASSIGN_OR_RETURN(
        const bool committed,
        co_await engine.scans.Commit(scan, stored.version, store::Changes::Of(scan, writes), {},
                                     call.settings->retention));
    if (!committed)
      co_return Error(v1::ERROR_REASON_STORE_UNAVAILABLE,
                      "Redis lost part of the answer; repeat the call");
  }
  CO_RETURN_IF_ERROR(co_await Book(engine, call, store::Accounts::Event::kClose, scan));
  co_return ref;
}

}  // namespace

Result<ask::Table> LoadTable(Engine& engine, const Call& call, const std::string& name,
                             const std::string& scan_id) {
  CO_ASSIGN_OR_RETURN(store::StoredScan stored,
                      co_await LoadFor(engine, call, scan_id, access::Permission::kUse));
  scan::Writes unwritten;
  scan::Expire(stored.scan, absl::Now(), unwritten);
  ask::Table table{name, std::move(stored.scan)};
  CO_RETURN_IF_ERROR(ask::CheckTable(table));
  co_return table;
}

Task<absl::Status> AwaitStop(Engine& engine, const Call& call, ask::Table& table,
                             absl::Time until) {
  constexpr absl::Duration kPoll = absl::Milliseconds(100);
  const std::string id = table.scan.id();
  while (scan::IsOpen(table.scan) && absl::Now() < until && !*call.hangup &&
         !engine.runners.draining()) {
    // A scan that runs here says when it has stopped, and one elsewhere has to be asked.
    const std::shared_ptr<Runner> runner = engine.runners.Find(id);
    const absl::Duration wait = std::min(kPoll, until - absl::Now());
    co_await (runner && runner->busy() ? runner->changed().Wait(wait) : io::Sleep(wait / 5));
    CO_ASSIGN_OR_RETURN(table, co_await LoadTable(engine, call, table.name, id));
  }
  co_return absl::OkStatus();
}

absl::StatusOr<scan::ReplyLimits> RowLimits(int max_rows, int max_bytes) {
  if (max_rows < 0) return Invalid("max_rows", "must be positive, or 0 for the default");
  v1::NextPageRequest caps;
  caps.set_max_records(max_rows);
  caps.set_max_bytes(max_bytes);
  return scan::ReplyLimits::Of(caps);
}

Task<absl::Status> HandOutRows(Engine& engine, const Call& call, std::span<const ask::Table> tables,
                               ask::Rows& rows, const scan::ReplyLimits& limits,
                               v1::Answer& answer) {
  constexpr size_t kFraming = 5;
  size_t bytes = 0;
  for (const std::string& row : rows.all()) {
    bytes += row.size() + kFraming;
    if (answer.rows_size() == limits.max_records ||
        (bytes > limits.max_bytes && !answer.rows().empty()))
      break;
    answer.add_rows(row);
  }
  if (answer.rows_size() == rows.size()) co_return absl::OkStatus();
  scan::Scan scan =
      ask::ScanForRows(answer, tables, call.caller.AsOwner(),
                       {io::RandomHex(scan::kScanIdBytes), "", io::RandomBytes(16)}, absl::Now());
  CO_ASSIGN_OR_RETURN(*answer.mutable_next_ref(),
                      co_await Keep(engine, call, scan, rows.all(), answer.rows_size()));
  co_return absl::OkStatus();
}

}  // namespace pagewarden::engine
