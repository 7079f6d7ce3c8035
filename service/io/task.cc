#include "service/io/task.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <future>
#include <list>
#include <thread>

#include "service/io/log.h"

namespace pagewarden::io {
namespace {

namespace asio = boost::asio;

// One task's fault must not take down a shared server.
void LogEscaped(const std::exception_ptr& escaped) {
  try {
    if (escaped) std::rethrow_exception(escaped);
  } catch (const std::exception& error) {
    LogError("a task failed", {{"error", error.what()}});
  }
}

}  // namespace

struct Loop::Parts {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> work{context.get_executor()};
  std::thread thread{[this] { context.run(); }};
};

Loop::Loop() : parts_(std::make_unique<Parts>()) {}

Loop::~Loop() { Join(); }

void Loop::Spawn(Task<> task) { asio::co_spawn(parts_->context, std::move(task), LogEscaped); }

void Loop::Run(Task<> task) {
  const auto done = std::make_shared<std::promise<void>>();
  const std::future<void> finished = done->get_future();
  asio::co_spawn(parts_->context, std::move(task), [done](const std::exception_ptr& escaped) {
    LogEscaped(escaped);
    done->set_value();
  });
  finished.wait();
}

void Loop::Join() {
  parts_->work.reset();
  if (parts_->thread.joinable()) parts_->thread.join();
}

asio::io_context& Loop::context() { return parts_->context; }

struct Signal::Waiters {
  std::list<asio::steady_timer> timers;
};

Signal::Signal() : waiters_(std::make_unique<Waiters>()) {}

Signal::~Signal() = default;

void Signal::Notify() {
  ++count_;
  for (asio::steady_timer& timer : waiters_->timers) timer.cancel();
}

Task<> Signal::Wait(uint64_t seen, absl::Duration timeout) {
  if (count_ != seen) co_return;
  const auto executor = co_await asio::this_coro::executor;
  const auto timer =
      waiters_->timers.emplace(waiters_->timers.end(), executor,
                               absl::ToChronoNanoseconds(std::min(timeout, absl::Hours(24))));
  boost::system::error_code cancelled;
  co_await timer->async_wait(asio::redirect_error(asio::use_awaitable, cancelled));
  waiters_->timers.erase(timer);
}

Task<> Sleep(absl::Duration duration) {
  Signal never;
  co_await never.Wait(duration);
}

Task<> All(std::vector<Task<>> tasks) {
  const auto executor = co_await asio::this_coro::executor;
  size_t left = tasks.size();
  std::exception_ptr thrown;
  Signal done;
  for (Task<>& task : tasks) {
    asio::co_spawn(executor, std::move(task), [&](const std::exception_ptr& escaped) {
      if (escaped) thrown = escaped;
      if (--left == 0) done.Notify();
    });
  }
  while (left > 0) co_await done.Wait(absl::InfiniteDuration());
  if (thrown) std::rethrow_exception(thrown);
}

void Mutex::Unlock::operator()(Mutex* mutex) const {
  mutex->locked_ = !mutex->waiting_.empty();
  if (!mutex->locked_) return;
  mutex->waiting_.front()->Notify();
  mutex->waiting_.pop_front();
}

Task<Mutex::Guard> Mutex::Lock() {
  if (std::exchange(locked_, true)) {
    Signal turn;
    waiting_.push_back(&turn);
    while (turn.count() == 0) co_await turn.Wait(absl::InfiniteDuration());
  }
  co_return Guard(this);
}

}  // namespace pagewarden::io
