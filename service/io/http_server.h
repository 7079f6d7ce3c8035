// An HTTP/1.1 server on the event loop. It hides Beast, which is slow to compile.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "service/base/http.h"
#include "service/io/task.h"

namespace pagewarden::io {

class HttpServer {
 public:
  using Handler = std::function<Task<http::Response>(const http::Request&)>;

  // Port 0 takes a free one.
  static absl::StatusOr<std::shared_ptr<HttpServer>> Listen(Loop& loop, const std::string& host,
                                                            int port, Handler handler);
  virtual ~HttpServer() = default;

  virtual int port() const = 0;

  // Stops accepting, and closes each connection once its request is answered.
  virtual Task<> Close() = 0;
};

}  // namespace pagewarden::io
