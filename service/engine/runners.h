// This replica's runners: one for each scan that it is working on, or lately was.
#pragma once

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "service/io/task.h"
#include "service/store/roster.h"

namespace pagewarden::engine {

struct Engine;
class Runner;

class Runners {
 public:
  explicit Runners(Engine& engine) : engine_(engine) {}

  std::shared_ptr<Runner> Find(const std::string& scan_id) const;
  std::shared_ptr<Runner> For(const std::string& scan_id);

  // Runs until Drain. Drops idle runners, and with `adopts` takes over background scans whose
  // lease has lapsed.
  Task<> Tend(bool adopts);

  // Whether Redis has lately taken every write, and no drain has begun.
  bool ready() const;
  int busy_count() const;

  // Ends every wait, so that a reload takes effect. With `abort`, also the transfers in flight.
  void Interrupt(bool abort);

  // Starts no further request, gives those in flight `grace`, and hands every lease over.
  Task<> Drain(absl::Duration grace);
  bool draining() const { return draining_; }

 private:
  Task<> Adopt(store::Roster::Entry entry);
  void DropIdle();

  Engine& engine_;
  absl::flat_hash_map<std::string, std::shared_ptr<Runner>> runners_;
  io::Signal drain_began_;
  bool roster_answers_ = false;
  bool draining_ = false;
};

}  // namespace pagewarden::engine
