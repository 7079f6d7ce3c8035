// Coroutines on the service's one event loop. Apart from Loop, nothing here is thread-safe, and
// nothing needs to be: all of the engine runs on the loop's thread.
#pragma once

#include <boost/asio/awaitable.hpp>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/time/clock.h"

#if !defined(__clang__) && __GNUC__ < 13
#error "g++ 12 miscompiles coroutines without a warning; build with clang 19."
#endif

namespace boost::asio {
class io_context;
}

namespace pagewarden {

// A task may take references as long as its caller awaits it at once. One that is spawned may not.
template <typename T = void>
using Task = boost::asio::awaitable<T>;

template <typename T>
using Result = Task<absl::StatusOr<T>>;

namespace io {

class Loop {
 public:
  // Starts the thread.
  Loop();
  ~Loop();

  // Thread-safe.
  void Spawn(Task<> task);

  // Blocks until the task is done. Not for the loop's own thread.
  void Run(Task<> task);

  // Blocks until every task is done; they must have been told to finish.
  void Join();

  boost::asio::io_context& context();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// Wakes those who wait for something to change.
class Signal {
 public:
  Signal();
  ~Signal();

  // How many times Notify was called. Read it before looking at what may change.
  uint64_t count() const { return count_; }
  void Notify();

  // Returns when count() passes `seen`, or after `timeout`.
  Task<> Wait(uint64_t seen, absl::Duration timeout);
  Task<> Wait(absl::Duration timeout) { return Wait(count_, timeout); }

 private:
  struct Waiters;
  std::unique_ptr<Waiters> waiters_;
  uint64_t count_ = 0;
};

Task<> Sleep(absl::Duration duration);

// Lets one task at a time through.
class Mutex {
 public:
  struct Unlock {
    void operator()(Mutex* mutex) const;
  };
  using Guard = std::unique_ptr<Mutex, Unlock>;

  Task<Guard> Lock();

 private:
  bool locked_ = false;
  Signal unlocked_;
};

}  // namespace io
}  // namespace pagewarden
