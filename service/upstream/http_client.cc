#include "service/upstream/http_client.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <map>

#include "service/upstream/easy.h"

namespace pagewarden::upstream {

namespace asio = boost::asio;

// Tells libcurl when its sockets are ready and its timer is due.
class HttpClient::Multi {
 public:
  explicit Multi(io::Loop& loop) : context_(loop.context()), timer_(loop.context()) {
    curl_multi_setopt(handle_, CURLMOPT_MAXCONNECTS, 512L);
    curl_multi_setopt(handle_, CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(
        handle_, CURLMOPT_SOCKETFUNCTION,
        +[](CURL*, curl_socket_t fd, int what, void* self, void*) {
          static_cast<Multi*>(self)->OnSocket(fd, what);
          return 0;
        });
    curl_multi_setopt(handle_, CURLMOPT_TIMERDATA, this);
    curl_multi_setopt(
        handle_, CURLMOPT_TIMERFUNCTION, +[](CURLM*, long millis, void* self) {
          static_cast<Multi*>(self)->OnTimer(millis);
          return 0;
        });
  }
  Multi(const Multi&) = delete;
  ~Multi() { Close(); }

  Task<CURLcode> Perform(CURL* easy, Abort& abort) {
    if (handle_ == nullptr) co_return CURLE_ABORTED_BY_CALLBACK;
    Pending& pending = pending_[easy] = {&abort};
    curl_multi_add_handle(handle_, easy);
    while (!pending.code && !abort.requested) co_await abort.signal.Wait(absl::InfiniteDuration());
    const CURLcode code = pending.code.value_or(CURLE_ABORTED_BY_CALLBACK);
    if (handle_ != nullptr) curl_multi_remove_handle(handle_, easy);
    pending_.erase(easy);
    co_return code;
  }

  void Close() {
    if (handle_ == nullptr) return;
    for (const auto& [easy, pending] : pending_) {
      curl_multi_remove_handle(handle_, easy);
      pending.abort->Request();
    }
    while (!sockets_.empty()) OnSocket(sockets_.begin()->first, CURL_POLL_REMOVE);
    curl_multi_cleanup(std::exchange(handle_, nullptr));
    timer_.cancel();
  }

 private:
  struct Pending {
    Abort* abort = nullptr;
    std::optional<CURLcode> code;
  };

  struct Socket {
    asio::posix::stream_descriptor descriptor;
    int wanted = 0;  // CURL_POLL_IN and CURL_POLL_OUT.
    int armed = 0;
  };

  void OnSocket(curl_socket_t fd, int what) {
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

  void Arm(const std::shared_ptr<Socket>& socket, int direction) {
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

  void OnTimer(long millis) {
    timer_.cancel();
    if (millis < 0) return;
    timer_.expires_after(std::chrono::milliseconds(millis));
    timer_.async_wait([this](boost::system::error_code cancelled) {
      if (!cancelled && handle_ != nullptr) Act(CURL_SOCKET_TIMEOUT, 0);
    });
  }

  void Act(curl_socket_t fd, int events) {
    int count = 0;
    curl_multi_socket_action(handle_, fd, events, &count);
    while (const CURLMsg* message = curl_multi_info_read(handle_, &count)) {
      Pending& pending = pending_.at(message->easy_handle);
      pending.code = message->data.result;
      pending.abort->signal.Notify();
    }
  }

  asio::io_context& context_;
  asio::steady_timer timer_;
  CURLM* handle_ = curl_multi_init();
  std::map<curl_socket_t, std::shared_ptr<Socket>> sockets_;
  std::map<CURL*, Pending> pending_;
};

HttpClient::HttpClient(io::Loop& loop) : multi_(std::make_shared<Multi>(loop)) {}

HttpClient::~HttpClient() = default;

Task<Fetched> HttpClient::Fetch(const scan::Transfer& transfer, const source::Route& route,
                                Abort* abort, const Signing* signing) {
  Abort never;
  Easy easy(transfer, route);
  if (signing != nullptr) easy.Sign(*signing);
  co_return easy.Finish(co_await multi_->Perform(easy.handle(), abort != nullptr ? *abort : never));
}

void HttpClient::Close() { multi_->Close(); }

}  // namespace pagewarden::upstream
