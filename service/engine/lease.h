// One runner's right to advance a scan, and the commits that it makes under it.
#pragma once

#include <optional>
#include <string>

#include "service/engine/engine.h"

namespace pagewarden::engine {

class Lease {
 public:
  // `lost` is notified when overtaken() becomes true.
  Lease(Engine& engine, std::string scan_id, io::Signal& lost);

  // Empty if another holds it.
  Result<std::optional<store::StoredScan>> Acquire();

  // False if the scan or its lease changed meanwhile; it must then be acquired again. After a
  // commit that gave the lease back, the next takes it again if nobody else has.
  Result<bool> Commit(scan::Scan& scan, store::Changes changes, bool keep);

  // Renews the lease whenever it is held, until the next Release.
  Task<> KeepAlive();
  Task<> Release();

  // Finds out at once whether someone else has committed.
  void Recheck() { beat_.Notify(); }

  bool held() const { return held_; }
  // Since Acquire, someone else has committed or has taken the lease.
  bool overtaken() const { return overtaken_; }

 private:
  Engine& engine_;
  const std::string scan_id_;
  const std::string holder_;
  io::Signal& lost_;
  io::Signal beat_;
  std::string version_;
  absl::Time extended_at_;  // When it was last asked for.
  uint64_t releases_ = 0;
  bool held_ = false;
  bool overtaken_ = false;
};

}  // namespace pagewarden::engine
