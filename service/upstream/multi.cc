#include "service/upstream/multi.h"

#include <boost/asio/io_context.hpp>

namespace pagewarden::upstream {

namespace asio = boost::asio;

Multi::Multi(io::Loop& loop) : context_(loop.context()), timer_(loop.context()) {
  curl_multi_setopt(handle_, CURLMOPT_MAXCONNECTS, kMaxTransfers);
  curl_multi_setopt(handle_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(
      handle_, CURLMOPT_SOCKETFUNCTION, +[](CURL*, curl_socket_t fd, int what, void* self, void*) {
        static_cast<Multi*>(self)->OnSocket(fd, what);
        return 0;
      });
  curl_multi_setopt(handle_, CURLMOPT_TIMERDATA, &due_);
  curl_multi_setopt(
      handle_, CURLMOPT_TIMERFUNCTION, +[](CURLM*, long millis, void* data) {
        auto& due = *static_cast<std::optional<Clock::time_point>*>(data);
        due.reset();
        if (millis >= 0) due = Clock::now() + std::chrono::milliseconds(millis);
        return 0;
      });
}

Task<CURLcode> Multi::Perform(Easy& transfer, Abort& abort, const Drain* drain) {
  CURL* easy = transfer.handle();
  const auto self = shared_from_this();
  Pending& pending = pending_[easy] = {&abort};
  curl_multi_add_handle(handle_, easy);
  Act(CURL_SOCKET_TIMEOUT, 0);  // Sends it now, not a turn of the loop later.
  while (!pending.code && !abort.requested) {
    const absl::Duration left = transfer.deadline() - absl::Now();
    if (left <= absl::ZeroDuration()) {
      pending.code = CURLE_OPERATION_TIMEDOUT;
    } else if (!transfer.is_paused()) {
      co_await abort.signal.Wait(left);
    } else if (!co_await (*drain)()) {
      break;
    } else if (!pending.code && !abort.requested) {
      if (const CURLcode code = transfer.Unpause(); code != CURLE_OK) {
        pending.code = code;
      } else {
        Act(CURL_SOCKET_TIMEOUT, 0);
      }
    }
  }
  const CURLcode code = pending.code.value_or(CURLE_ABORTED_BY_CALLBACK);
  if (handle_ != nullptr) curl_multi_remove_handle(handle_, easy);
  pending_.erase(easy);
  last_used_ = absl::Now();
  ArmTimer();
  co_return code;
}

void Multi::Close() {
  if (handle_ == nullptr) return;
  for (const auto& [easy, pending] : pending_) {
    curl_multi_remove_handle(handle_, easy);
    pending.abort->Request();
  }
  while (!sockets_.empty()) OnSocket(sockets_.begin()->first, CURL_POLL_REMOVE);
  curl_multi_cleanup(std::exchange(handle_, nullptr));
  due_.reset();
  timer_.cancel();
}

void Multi::OnSocket(curl_socket_t fd, int what) {
  auto found = sockets_.find(fd);
  if (what == CURL_POLL_REMOVE) {
    if (found == sockets_.end()) return;
    found->second->wanted = 0;
    found->second->descriptor.release();  // libcurl owns it.
    sockets_.erase(found);
    return;
  }
  if (found == sockets_.end()) {
    found = sockets_.emplace(fd, std::make_shared<Socket>(Socket{{context_, fd}})).first;
  }
  found->second->wanted = what;
  Arm(found->second, CURL_POLL_IN);
  Arm(found->second, CURL_POLL_OUT);
}

void Multi::Arm(const std::shared_ptr<Socket>& socket, int direction) {
  if ((socket->wanted & direction) == 0 || (socket->armed & direction) != 0) return;
  socket->armed |= direction;
  const bool reads = direction == CURL_POLL_IN;
  socket->descriptor.async_wait(
      reads ? asio::posix::descriptor_base::wait_read : asio::posix::descriptor_base::wait_write,
      [this, socket, direction, reads](boost::system::error_code /*error*/) {
        socket->armed &= ~direction;
        if ((socket->wanted & direction) == 0) return;
        Act(socket->descriptor.native_handle(), reads ? CURL_CSELECT_IN : CURL_CSELECT_OUT);
        Arm(socket, direction);
      });
}

// libcurl moves its timeout several times for each transfer. A timer that is set too early does no
// harm, so it is only ever brought forward.
void Multi::ArmTimer() {
  if (!due_ || (timer_armed_ && timer_.expiry() <= *due_)) return;
  timer_armed_ = true;
  timer_.expires_at(*due_);
  timer_.async_wait([weak = weak_from_this()](boost::system::error_code cancelled) {
    const auto self = weak.lock();
    if (cancelled || !self) return;
    self->timer_armed_ = false;
    if (!self->due_ || *self->due_ > Clock::now()) return self->ArmTimer();
    self->due_.reset();
    self->Act(CURL_SOCKET_TIMEOUT, 0);
  });
}

void Multi::Act(curl_socket_t fd, int events) {
  int count = 0;
  curl_multi_socket_action(handle_, fd, events, &count);
  while (const CURLMsg* message = curl_multi_info_read(handle_, &count)) {
    Pending& pending = pending_.at(message->easy_handle);
    pending.code = message->data.result;
    pending.abort->signal.Notify();
  }
  ArmTimer();
}

}  // namespace pagewarden::upstream
