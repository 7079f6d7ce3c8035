// Scans in Redis: their state, their lease and their logs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/scan/records/record_log.h"
#include "service/scan/state/state.h"
#include "service/store/redis.h"

namespace pagewarden::store {

struct StoredScan {
  scan::Scan scan;
  // Random, not a count: after a failover a count could come round again with other contents.
  std::string version;
  scan::ReadState read;
  bool taken_over = false;  // Acquire found a lease that its holder had let lapse.
};

// A length of zero releases the lease.
struct Lease {
  std::string holder;
  absl::Duration length;
};

// What a commit writes beside the state.
struct Changes {
  // Compresses the records, which takes a while if there are many.
  static Changes Of(const scan::Scan& scan, const scan::Writes& writes);

  reduce::ChangedGroups groups;
  std::vector<std::string> log;         // Fields and values, in turns.
  std::optional<scan::ReadState> read;  // If a reply goes out on this commit's success.
};

enum class Groups : uint8_t { kLeftOut, kLoaded };

absl::Status ScanNotFound();

class ScanStore {
 public:
  explicit ScanStore(Redis& redis) : redis_(redis) {}

  // Gives `scan_id` to the request unless an earlier one got another. Returns the one that holds.
  Result<std::string> NameRequest(const stored::v1::Owner& owner, const std::string& request_id,
                                  const std::string& scan_id, absl::Duration retention);

  // False if a scan with that id is there already.
  Result<bool> Create(scan::Scan& scan, absl::Duration retention);

  // Most readers want only the status, and the aggregates' groups can take megabytes.
  Result<StoredScan> Load(const std::string& id, Groups groups = Groups::kLeftOut);

  // Empty if another holds the lease.
  Result<std::optional<StoredScan>> Acquire(const std::string& id, const Lease& lease);

  // The state's version; empty if the lease has gone to another.
  Result<std::string> Renew(const std::string& id, const Lease& lease);

  // Takes effect whole or not at all, and keeps `version` current. False if the state has changed
  // since `version` was read, or if another has the lease. A lease with no holder is neither
  // checked nor touched.
  Result<bool> Commit(scan::Scan& scan, std::string& version, Changes changes, const Lease& lease,
                      absl::Duration retention);

  // Changes whenever the scan could have lost writes: at a failover or a restart.
  Result<std::string> RunOfRedis(const std::string& id);

  Task<absl::Status> NoteRead(const std::string& id, const scan::ReadState& read);

  // Entries `from` up to `to` of a log, counted from 0. A missing one is STATE_LOST.
  Result<std::vector<scan::Chunk>> ReadChunks(const std::string& id, int from, int to);
  Result<std::vector<v1::JournalEntry>> ReadJournal(const std::string& id, int from, int to);
  Result<std::vector<v1::Gap>> ReadFailedGaps(const std::string& id, int from, int to);
  Result<std::vector<v1::Gap>> ReadUnprovenGaps(const std::string& id, int from, int to);
  Result<std::vector<std::string>> ReadEncodedChunks(const std::string& id, int from, int to);
  Result<std::vector<std::string>> ReadIdHints(const std::string& id, int from, int to);

  // The next batch: at least one, and few enough not to hold Redis up.
  Result<std::vector<std::string>> ReadDeltas(const scan::Scan& scan, int from);

 private:
  // Takes all but the last batch out of `log`, and writes it.
  Result<bool> WriteAhead(const std::string& scan_id, std::string& version,
                          std::vector<std::string>& log, const std::string& holder);
  Result<std::vector<std::string>> ReadLog(const std::string& id, char log, int from, int to);

  Redis& redis_;
};

}  // namespace pagewarden::store
