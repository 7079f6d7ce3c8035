// One libcurl multi handle on the event loop, with the connections that it keeps.
#pragma once

#include <curl/curl.h>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <map>
#include <optional>

#include "service/upstream/easy.h"

namespace pagewarden::upstream {

class Multi : public std::enable_shared_from_this<Multi> {
 public:
  // libcurl walks all of a handle's connections to start or end a transfer, so none gets many.
  static constexpr long kMaxTransfers = 64;

  explicit Multi(io::Loop& loop);
  Multi(const Multi&) = delete;
  ~Multi() { Close(); }

  // Makes room for a transfer that has paused. Returns whether it is to go on.
  using Drain = std::function<Task<bool>()>;

  Task<CURLcode> Perform(Easy& transfer, Abort& abort, const Drain* drain = nullptr);

  bool has_room() const { return std::ssize(pending_) < kMaxTransfers; }
  bool IdleFor(absl::Duration time) const {
    return pending_.empty() && absl::Now() - last_used_ > time;
  }

  // Ends every transfer and closes every connection.
  void Close();

 private:
  using Clock = boost::asio::steady_timer::clock_type;

  struct Pending {
    Abort* abort = nullptr;
    std::optional<CURLcode> code;
  };

  struct Socket {
    boost::asio::posix::stream_descriptor descriptor;
    int wanted = 0;  // CURL_POLL_IN and CURL_POLL_OUT.
    int armed = 0;
  };

  void OnSocket(curl_socket_t fd, int what);
  void Arm(const std::shared_ptr<Socket>& socket, int direction);
  void ArmTimer();
  void Act(curl_socket_t fd, int events);

  boost::asio::io_context& context_;
  boost::asio::steady_timer timer_;
  std::optional<Clock::time_point> due_;  // When libcurl wants to be called.
  bool timer_armed_ = false;
  CURLM* handle_ = curl_multi_init();
  std::map<curl_socket_t, std::shared_ptr<Socket>> sockets_;
  std::map<CURL*, Pending> pending_;
  absl::Time last_used_ = absl::Now();
};

}  // namespace pagewarden::upstream
