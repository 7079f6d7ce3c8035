// Runs one scan on this replica: takes its lease, does what scan::NextStep says while records are
// wanted, and gives the lease back.
#pragma once

#include <memory>
#include <string>

#include "service/engine/demands.h"
#include "service/engine/lease.h"
#include "service/engine/transfers.h"
#include "service/scan/state/prepayment.h"
#include "service/scan/step.h"

namespace pagewarden::engine {

class Runner : public std::enable_shared_from_this<Runner> {
 public:
  Runner(Engine& engine, std::string scan_id);

  void Add(const std::shared_ptr<Demand>& demand) { demands_.Add(demand); }

  // Starts work, unless the runner is at it. If another replica holds the lease nothing happens.
  void Kick();

  // Ends any wait. With `abort`, also the transfers in flight.
  void Interrupt(bool abort);

  // The scan was changed from outside; finds out at once whether that ends its work.
  void Recheck();

  // The open scan as this runner left it, if it can go on from there without loading it. Another
  // replica may have moved it since, which the runner's first commit would find out.
  const scan::Scan* AtRest() const;

  // Notified after each commit that meets a demand or stops the scan.
  io::Signal& changed() { return changed_; }

  bool busy() const { return busy_; }
  bool finished() const { return !scan::IsOpen(state_.scan); }
  absl::Time last_busy() const { return last_busy_; }

 private:
  enum class HoldEnd : uint8_t { kDone, kOvertaken };

  Task<> Drive(std::shared_ptr<Runner> self);
  Task<> KeepLease(std::shared_ptr<Runner> self);
  Task<absl::Status> HoldWhileWanted();
  Result<HoldEnd> Hold();
  Result<bool> Load();
  Task<absl::Status> CatchUp();
  Result<HoldEnd> Work();
  Task<scan::Step> NextStep();
  bool NeedsCommit(const scan::Step& step) const;
  Task<absl::Status> Charge(scan::Walk& walk, RateLimiter::Ticket& ticket);
  void SendCharged();
  void TakeArrivals();
  Result<bool> Commit(bool keep_lease);
  void Reconcile();
  Task<> Retire();
  // On a worker if it is heavy, and otherwise at once.
  Task<> Compute(bool is_heavy, const std::function<void()>& work);

  void Authorize();
  bool IsWanted(int records_to_come = 0) const;
  bool CanSkipLoad() const;
  const std::string& tenant() const { return state_.scan.owner().tenant(); }
  std::string Traceparent() const;
  RequestContext ContextOf(int stage) const;
  scan::Context NewContext() { return {plan_, working_set_, state_, writes_, absl::Now()}; }

  Engine& engine_;
  const std::string scan_id_;
  io::Signal changed_;
  io::Signal wake_;
  Lease lease_;
  Demands demands_;

  // As of the last Authorize.
  std::shared_ptr<const config::Settings> settings_;
  const access::Principal* owner_ = nullptr;
  scan::Plan plan_;

  scan::State state_;
  scan::Writes writes_;
  scan::WorkingSet working_set_;
  scan::Requests requests_;
  Transfers transfers_;
  scan::Prepayment prepayment_;

  v1::Progress committed_;
  absl::Time deadline_;  // As last loaded.
  bool busy_ = false;
  bool kicked_ = false;
  bool left_cleanly_ = false;     // The state is as the commit that gave the lease back stored it.
  bool judging_is_slow_ = false;  // As of the last response.
  absl::Time last_busy_ = absl::Now();
};

}  // namespace pagewarden::engine
