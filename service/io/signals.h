// The signals that a command which keeps running answers to.
#pragma once

#include <csignal>
#include <cstdint>

#include "absl/time/time.h"

namespace pagewarden::io {

class Signals {
 public:
  enum Heard : uint8_t { kNothing, kReload, kStop };

  // Make it before any thread starts, so that only Wait takes them.
  Signals() {
    sigemptyset(&set_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&set_, signal);
    pthread_sigmask(SIG_BLOCK, &set_, nullptr);
  }

  Heard Wait(absl::Duration timeout) const {
    const timespec span = absl::ToTimespec(timeout);
    const int signal = sigtimedwait(&set_, nullptr, &span);
    if (signal < 0) return kNothing;
    return signal == SIGHUP ? kReload : kStop;
  }

 private:
  sigset_t set_{};
};

}  // namespace pagewarden::io
