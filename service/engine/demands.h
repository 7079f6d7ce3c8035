// The calls that wait for one scan's records, and how a commit hands records to one of them.
#pragma once

#include <list>
#include <memory>
#include <string>

#include "service/engine/engine.h"
#include "service/scan/records/delivery.h"

namespace pagewarden::engine {

// A reply in the making.
struct Reading {
  scan::ReadState ReadAfter() const { return peeks ? read : delivery.After(read); }
  v1::NextPageResponse Finish(const scan::Scan& scan) &&;

  scan::Delivery delivery;
  scan::ReadState read;  // Before this reply.
  bool peeks = false;
};

// A call that waits for the log to reach `target` records, or `target_bytes`.
struct Demand {
  int target = 0;
  int64_t target_bytes = 0;
  Hangup hangup;
  std::string traceparent;
  // Left here while the call waits. If it is gone afterwards, the call starts it again.
  std::optional<Reading> reading;

  // Set by the runner.
  bool in_handover = false;
  std::optional<v1::NextPageResponse> reply;
  absl::Status failure;
};

class Demands {
 public:
  // The demand stands for as long as the caller keeps it.
  void Add(const std::shared_ptr<Demand>& demand);

  // The first that waits for more than so many records; null if there is none.
  std::shared_ptr<Demand> FirstBeyond(int records) const;
  // The first whose reading waits for that chunk of the log.
  std::shared_ptr<Demand> FirstAt(int chunk) const;
  bool AnyMet(const stored::v1::Log& log) const;

  void Fail(const absl::Status& failure);
  // None wants anything until its call has looked at the stored scan again.
  void Recall();

 private:
  std::list<std::weak_ptr<Demand>> demands_;
};

// Spares a waiting call from reading back what is being committed. It keeps the call's reading
// meanwhile, and drops it if the commit fails, so that no caller holds an uncommitted record.
class Handover {
 public:
  // `scan` counts the `chunks` already.
  Handover(const Demands& demands, const scan::Scan& scan, const std::vector<scan::Chunk>& chunks);
  Handover(const Handover&) = delete;
  ~Handover();

  // For the commit to note, if the call is answered on its success.
  std::optional<scan::ReadState> read() const;

  void Complete(const scan::Scan& committed);

 private:
  std::shared_ptr<Demand> demand_;
  std::optional<Reading> reading_;
  bool answers_ = false;
};

}  // namespace pagewarden::engine
