// An HTTP server on loopback that misbehaves to order and logs every request. It shares no code
// with the service's own HTTP.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/time/time.h"
#include "service/base/http.h"

struct ssl_ctx_st;

namespace pagewarden {

struct Answer {
  enum class Trick : uint8_t {
    kNone,
    kHangUp,  // Closes the connection with no answer.
    kCut,     // Closes it halfway through the body.
    kStall,   // Sends half of the body, and then nothing until the server is destroyed.
    kRaw,     // Sends the body as it is, with no HTTP round it.
  };

  std::string body;
  int status = 200;
  http::Headers headers;
  Trick trick = Trick::kNone;
};

class HostileServer {
 public:
  // `number` counts requests from 1. Calls never overlap.
  using Handler = std::function<Answer(const http::Request& request, int number)>;

  // With a certificate and its key, it speaks TLS.
  explicit HostileServer(Handler handler, const std::string& cert_file = "",
                         const std::string& key_file = "");
  ~HostileServer();

  std::string origin() const;
  std::vector<http::Request> log() const;
  int connections() const;

 private:
  class Stream;
  void Accept();
  void Converse(int socket);

  Handler handler_;
  ssl_ctx_st* tls_ = nullptr;
  int listener_;
  int port_ = 0;
  mutable std::mutex mutex_;
  std::vector<http::Request> log_;
  std::vector<int> sockets_;
  std::vector<std::thread> threads_;
  std::thread acceptor_;
};

// The value of a query parameter; empty if it is absent.
std::string ParamOf(const http::Request& request, const std::string& name);

// A well-behaved page of ten out of `count` records, for the source kCursor.
Answer CursorPage(const http::Request& request, int count = 35);

// A listening socket on a free port of loopback.
int ListenOnLoopback(int& port);

}  // namespace pagewarden
