// An HTTP/1.1 server on the event loop. It hides Beast, which is slow to compile.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "service/base/http.h"
#include "service/io/task.h"

namespace pagewarden::io {

struct Visit {
  http::Request request;
  std::string client_certificate;  // PEM, if there is one; it has been verified.
  std::shared_ptr<std::atomic<bool>> hangup;
};

struct Answer {
  http::Response response;
  // If set, the body goes on with what this gives, until that is empty.
  std::function<Task<std::string>()> more;
};

class HttpServer {
 public:
  struct Options {
    std::string host;
    int port = 0;  // 0 takes a free one.
    // With a certificate it speaks TLS, and takes up renewed files.
    std::string cert_file;
    std::string key_file;
    std::string client_ca_file;
  };
  using Handler = std::function<Task<Answer>(const Visit&)>;

  static absl::StatusOr<std::shared_ptr<HttpServer>> Listen(Loop& loop, const Options& options,
                                                            Handler handler);
  virtual ~HttpServer() = default;

  virtual int port() const = 0;

  // Stops accepting, gives the requests under way a moment, and closes every connection.
  virtual Task<> Close() = 0;
};

}  // namespace pagewarden::io
