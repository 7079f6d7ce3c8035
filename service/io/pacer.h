// Lets a few tasks through in each turn of the loop. When there is more work than time,
// the rest wait here, and calls that come in meanwhile are served between them.
#pragma once

#include "service/io/fair_queue.h"

namespace pagewarden::io {

class Pacer {
 public:
  explicit Pacer(Loop& loop) : loop_(loop) {}

  Task<> Pass(const std::string& tenant);

 private:
  void BeginTurn();
  void AwaitNextTurn();

  Loop& loop_;
  FairQueue queue_;
  int passed_ = 0;  // In this turn.
};

}  // namespace pagewarden::io
