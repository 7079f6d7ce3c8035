#include "service/io/workers.h"

#include <sys/resource.h>
#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

namespace pagewarden::io {
namespace {

// When every core is busy, calls and Redis go first. On Linux a thread has its own priority.
void StepBack() {
  constexpr int kNiceness = 10;
  thread_local bool has_stepped_back = false;
  if (!std::exchange(has_stepped_back, true))
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kNiceness);
}

}  // namespace

Workers::Workers(Loop& loop, int threads) : loop_(loop), threads_(threads) {}

Workers::~Workers() = default;

Task<> Workers::Run(const std::string& tenant, const std::function<void()>& work) {
  if (running_ == threads_) {
    co_await queue_.Wait(tenant);
  } else {
    ++running_;
  }
  if (!pool_) pool_ = std::make_unique<boost::asio::thread_pool>(threads_);

  const absl::Time began = absl::Now();
  Signal done;
  std::exception_ptr thrown;
  boost::asio::post(*pool_, [&] {
    StepBack();
    try {
      work();
    } catch (const std::exception&) {
      thrown = std::current_exception();
    }
    boost::asio::post(loop_.context(), [&done] { done.Notify(); });
  });
  while (done.count() == 0) co_await done.Wait(absl::InfiniteDuration());

  queue_.Charge(tenant, absl::ToDoubleMilliseconds(absl::Now() - began));
  if (!queue_.WakeNext()) --running_;
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace pagewarden::io
