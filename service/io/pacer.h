// Lets a few tasks through in each turn of the loop, in order. When there is more work than time,
// the rest wait here, and calls that come in meanwhile are served between them.
#pragma once

#include <deque>

#include "service/io/task.h"

namespace pagewarden::io {

class Pacer {
 public:
  explicit Pacer(Loop& loop) : loop_(loop) {}

  Task<> Pass();

 private:
  void BeginTurn();
  void AwaitNextTurn();

  Loop& loop_;
  std::deque<Signal*> queue_;
  int passed_ = 0;  // In this turn.
};

}  // namespace pagewarden::io
