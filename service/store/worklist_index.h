// Lists a tenant's worklists, the last to expire first. The worklists themselves remain the truth.
#pragma once

#include <string>
#include <vector>

#include "service/store/redis.h"
#include "service/worklist/ledger.h"

namespace pagewarden::store {

class WorklistIndex {
 public:
  struct Listing {
    std::string tenant;
    std::string caller;  // As scan::CallerName has it; empty for all.
    bool awaits_approval = false;
  };

  struct Entry {
    std::string worklist_id;
    std::string position;
  };

  explicit WorklistIndex(Redis& redis) : redis_(redis) {}

  Task<absl::Status> Put(const worklist::Worklist& list);

  // The entries after `position`; from the first if that is empty.
  Result<std::vector<Entry>> Read(const Listing& listing, const std::string& position, int most);
  Result<int> Count(const Listing& listing);

 private:
  Redis& redis_;
};

}  // namespace pagewarden::store
