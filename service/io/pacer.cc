#include "service/io/pacer.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

namespace pagewarden::io {
namespace {

constexpr int kPerTurn = 2;

}  // namespace

Task<> Pacer::Pass(const std::string& tenant) {
  if (passed_ == 0) AwaitNextTurn();
  if (passed_ < kPerTurn) {
    ++passed_;
    co_return;
  }
  co_await queue_.Wait(tenant);
}

void Pacer::BeginTurn() {
  passed_ = 0;
  while (passed_ < kPerTurn && queue_.WakeNext()) ++passed_;
  if (passed_ > 0) AwaitNextTurn();
}

// Asio looks at the sockets again before it runs what is posted.
void Pacer::AwaitNextTurn() {
  boost::asio::post(loop_.context(), [this] { BeginTurn(); });
}

}  // namespace pagewarden::io
