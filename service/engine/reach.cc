#include "service/engine/reach.h"

#include "service/scan/report/verdict.h"

namespace pagewarden::engine {

Result<ask::Reach> LoadReach(Engine& engine, const scan::Scan& scan) {
  ask::Reach reach(scan);
  if (!scan::HasRelations(scan.query()) || scan::IsExhaustive(scan)) co_return reach;
  for (int read = 0; read < scan.log().deltas();) {
    CO_ASSIGN_OR_RETURN(const auto deltas, co_await engine.scans.ReadDeltas(scan, read));
    for (const std::string& delta : deltas) {
      if (!reach.Replay(delta))
        co_return Error(v1::ERROR_REASON_STATE_LOST, "the scan's record of its walks is damaged");
      ++read;
    }
  }
  reach.Finish();
  co_return reach;
}

}  // namespace pagewarden::engine
