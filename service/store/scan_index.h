// Lists and counts scans by their start. Each is entered under every combination of its source, its
// owner and one of its traits, so a page costs the same however many scans are stored. The entries
// are spread over several hash slots, by the scan's id. The scans themselves remain the truth.
#pragma once

#include <string>
#include <vector>

#include "service/scan/state/state.h"
#include "service/store/redis.h"

namespace pagewarden::store {

class ScanIndex {
 public:
  struct Entry {
    std::string scan_id;
    std::string position;
  };

  // A place between two entries, and the way to read from there.
  struct Cursor {
    void Pass(const Entry& entry) { cut = newer ? entry.position + "~" : entry.position; }

    std::string cut = "~";  // Positions below it are older.
    bool newer = false;
  };

  explicit ScanIndex(Redis& redis) : redis_(redis) {}

  // As a filter's `principal`: that owner's own scans. The plain name has its end users' too.
  static std::string OwnedBy(const stored::v1::Owner& owner);

  // Unless `overrides`, it gives way to a later state that is entered already.
  Task<absl::Status> Put(const scan::Scan& scan, bool overrides = false);
  Task<absl::Status> Remove(const std::string& scan_id);

  // For a scan that cannot be entered yet: makes it due in a few seconds.
  Task<absl::Status> Postpone(const std::string& scan_id);

  // Scans that may have expired, or have stopped with nobody to say so. Each call looks at the next
  // few slots.
  Result<std::vector<std::string>> TakeDue(int most);

  // Nearest to the cursor first. They have the filter's trait, but may fail the rest of it.
  Result<std::vector<Entry>> Read(const std::string& tenant, const v1::ListScansRequest& filter,
                                  const Cursor& cursor, int most);

  // How many entries Read would give for each. All have the first one's `since`.
  Result<std::vector<int>> Count(const std::string& tenant,
                                 const std::vector<v1::ListScansRequest>& filters);

  // The scans that an earlier release entered in its one slot.
  Result<std::vector<std::string>> ReadUnmoved(int most);
  Task<absl::Status> RemoveUnmoved(const std::string& scan_id);

 private:
  Redis& redis_;
  size_t next_shard_ = 0;
};

}  // namespace pagewarden::store
