// Tasks that wait for a turn. It goes to the tenant that has had the least, and then in order.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "service/io/task.h"

namespace pagewarden::io {

class FairQueue {
 public:
  Task<> Wait(const std::string& tenant);

  // Counts as 1 against that tenant. False if nobody waits.
  bool WakeNext();

  // For a turn that took more than that.
  void Charge(const std::string& tenant, double amount) { lanes_[tenant].used += amount; }

 private:
  struct Lane {
    std::deque<Signal*> waiting;
    double used = 0;
  };

  std::map<std::string, Lane> lanes_;
  double level_ = 0;  // What the latest tenant to get a turn had used. Idling earns no credit.
};

}  // namespace pagewarden::io
