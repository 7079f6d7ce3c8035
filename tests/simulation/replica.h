// Stands in for the engine and Redis: does what the real core says on a fake clock, and crashes at
// the worst moments.
#pragma once

#include <map>
#include <string>

#include "service/scan/records/record_log.h"
#include "service/scan/state/budget.h"
#include "service/scan/state/prepayment.h"
#include "service/scan/step.h"
#include "tests/simulation/weather.h"

namespace pagewarden::simulation {

// What surrounds the replica.
class Surroundings {
 public:
  virtual ~Surroundings() = default;

  virtual Answer Serve(const scan::Transfer& transfer) = 0;
  virtual bool Crashes() = 0;
  // The caller has got this record.
  virtual void Receive(const v1::ScanRecord& record) = 0;
};

class Replica {
 public:
  Replica(scan::State state, scan::Sources sources, Surroundings& surroundings, Dice& dice);

  // With the sources of a configuration.
  static Replica Start(const std::string& yaml, const v1::StartScanRequest& request,
                       Surroundings& surroundings, Dice& dice);

  // Steps until the scan stops, and reads all its records.
  v1::ScanStatus RunToStop();
  // One step of an open scan.
  void Step();
  void Cancel();
  // Raises limits a little at a time, until the scan can go on. Returns the new budget.
  v1::Budget Resume(double cost_per_request);
  // As a caller who now and then loses a reply.
  void Read(bool to_the_end);

  // As Redis has them.
  const scan::Scan& scan() const { return stored_.scan; }
  const scan::Writes& log() const { return log_; }

  absl::Time now() const { return now_; }

  static constexpr absl::Time kStart = absl::FromUnixSeconds(1'700'000'000);
  static const scan::BudgetPolicy& Policy();

 private:
  struct Transfer {
    std::string attempt;
    Answer answer;
  };

  // False if it crashed instead.
  bool Send();
  void Wait(absl::Time until);
  // False if it crashed instead.
  bool Commit();
  void Store();
  void Crash();
  scan::Context NewContext() { return {plan_, working_set_, state_, writes_, now_}; }

  Surroundings& surroundings_;
  Dice& dice_;
  absl::Time now_ = kStart;
  int attempts_ = 0;
  int steps_ = 0;

  // A replica's.
  scan::Plan plan_;
  scan::State state_;
  scan::WorkingSet working_set_;
  scan::Writes writes_;
  scan::Requests requests_;
  // About half of the answers are quick by these terms, so charges are both spent and given back.
  scan::Prepayment prepayment_{{.quick = absl::Milliseconds(200), .run = 1}};
  std::multimap<absl::Time, Transfer> transfers_;  // By when they end.
  std::vector<Transfer> unrecorded_;
  // Redis's.
  scan::State stored_;
  scan::Writes log_;
  scan::ReadState read_;
  // The caller's.
  std::string ref_;
};

}  // namespace pagewarden::simulation
