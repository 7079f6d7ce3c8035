// Coroutines on the service's one event loop. Apart from Loop, nothing here is thread-safe, and
// nothing needs to be: the engine runs on the loop's thread, and gives Workers only pure work.
#pragma once

#include <boost/asio/awaitable.hpp>
#include <cstdint>
#include <list>
#include <memory>
#include <vector>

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

// Runs the tasks side by side, and returns when all are done. Throws what one of them throws.
Task<> All(std::vector<Task<>> tasks);

// Likewise, with their results in the same order.
template <typename T>
Task<std::vector<T>> All(std::vector<Task<T>> tasks) {
  const auto keep = [](Task<T> task, T& result) -> Task<> { result = co_await std::move(task); };
  std::vector<T> results(tasks.size());
  std::vector<Task<>> keeping;
  keeping.reserve(tasks.size());
  for (size_t i = 0; i < tasks.size(); ++i)
    keeping.push_back(keep(std::move(tasks[i]), results[i]));
  co_await All(std::move(keeping));
  co_return results;
}

// Lets one task at a time through, in order.
class Mutex {
 public:
  struct Unlock {
    void operator()(Mutex* mutex) const;
  };
  using Guard = std::unique_ptr<Mutex, Unlock>;

  Task<Guard> Lock();

 private:
  bool locked_ = false;
  std::list<Signal*> waiting_;
};

}  // namespace io
}  // namespace pagewarden
