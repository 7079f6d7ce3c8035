#include "service/io/pacer.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

namespace pagewarden::io {
namespace {

constexpr int kPerTurn = 2;

}  // namespace

Task<> Pacer::Pass() {
  if (passed_ == 0) AwaitNextTurn();
  if (passed_ < kPerTurn) {
    ++passed_;
    co_return;
  }
  Signal turn;
  queue_.push_back(&turn);
  while (turn.count() == 0) co_await turn.Wait(absl::InfiniteDuration());
}

void Pacer::BeginTurn() {
  for (passed_ = 0; passed_ < kPerTurn && !queue_.empty(); ++passed_) {
    queue_.front()->Notify();
    queue_.pop_front();
  }
  if (passed_ > 0) AwaitNextTurn();
}

// Asio looks at the sockets again before it runs what is posted.
void Pacer::AwaitNextTurn() {
  boost::asio::post(loop_.context(), [this] { BeginTurn(); });
}

}  // namespace pagewarden::io
