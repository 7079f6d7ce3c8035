// The API that the demo scans: one well-behaved list, and others that misbehave as real ones do.
#pragma once

#include <memory>

#include "service/config/settings.h"
#include "service/io/http_server.h"

namespace pagewarden::cli {

class SampleApi {
 public:
  ~SampleApi();

  // Listens on loopback, and returns settings with the sources that describe it.
  absl::StatusOr<config::Settings> Start();

 private:
  Task<io::Answer> Answer(const http::Request& request);
  http::Response Respond(const http::Request& request);
  http::Response Integrations(int offset, int limit);

  io::Loop loop_;
  std::shared_ptr<io::HttpServer> server_;
  int order_requests_ = 0;
  int ticket_requests_ = 0;
  int integration_requests_ = 0;
};

}  // namespace pagewarden::cli
