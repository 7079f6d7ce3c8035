// A scan's query joined to its source: what the rules need beside the state, worked out once.
#pragma once

#include <memory>

#include "service/reduce/reduction.h"
#include "service/scan/budget.h"
#include "service/scan/state.h"
#include "service/source/request.h"

namespace pagewarden::scan {

struct Plan {
  // The scan must have started under this source's contract.
  static absl::StatusOr<Plan> For(const Scan& scan, std::shared_ptr<const source::Source> source);

  std::shared_ptr<const source::Source> source;
  source::Selection selection;
  reduce::Reduction reduction;
};

// What the engine draws at random for a new scan.
struct Entropy {
  std::string scan_id;
  std::string digest_key;  // 16 bytes.
  std::string chain_seed;
};

// Checks a request and freezes it into a scan that has sent nothing yet.
absl::StatusOr<State> Start(const v1::StartScanRequest& request,
                            const std::shared_ptr<const source::Source>& source,
                            const BudgetPolicy& policy, const Entropy& entropy, absl::Time now);

// For a purpose, a request id and the like.
absl::Status CheckNote(string_view field, string_view text);

}  // namespace pagewarden::scan
