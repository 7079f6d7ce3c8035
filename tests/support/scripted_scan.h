// Runs the pure core over responses that a test gives it one by one, on a fake clock.
#pragma once

#include "service/scan/lifecycle.h"
#include "service/scan/report/report.h"
#include "service/scan/start.h"
#include "service/scan/step.h"
#include "tests/support/values.h"

namespace pagewarden {

class ScriptedScan {
 public:
  // `request` is a StartScanRequest in text format.
  explicit ScriptedScan(const std::string& source_keys, const std::string& request = "");

  // Waits as long as the core asks, and sends the next request.
  const scan::Transfer& Send();
  // Sends it, and settles it so.
  void Reply(const http::Response& response);
  void Reply(const std::string& body) { Reply({.body = body}); }
  void Fail(scan::Outcome outcome);

  absl::Status Resume(const std::string& request);

  const scan::Scan& scan() const { return state_.scan; }
  v1::ScanStatus status() const { return scan::StatusOf(scan(), scan().log().records(), now); }
  v1::ScanReport report() const {
    return scan::ReportOf(scan(), {{scan().log().records(), scan().log().records()}}, true, now);
  }
  // Such as "END_OF_COLLECTION"; "UNSPECIFIED" while open.
  std::string stop() const { return NameOf(scan().stop().reason()); }
  std::string consistency() const { return NameOf(status().consistency()); }
  std::vector<std::string> ids() const;
  // The query of each request.
  std::vector<std::string> queries() const;

  absl::Time now = absl::FromUnixSeconds(1'700'000'000);
  std::vector<scan::Transfer> sent;
  scan::Writes written;
  int extra_steps = 0;  // That pages took beyond their first.

 private:
  void Settle(scan::Outcome outcome);
  // Takes steps until the scan needs a request, or has to wait or has stopped.
  scan::Step Advance();
  scan::Context NewContext() { return {plan_, working_set_, state_, written, now}; }

  scan::State state_;
  scan::Plan plan_;
  scan::WorkingSet working_set_;
  scan::Requests requests_;
};

scan::BudgetPolicy BuiltInPolicy();

}  // namespace pagewarden
