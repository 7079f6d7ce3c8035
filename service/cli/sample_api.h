// The API that the demo scans: one well-behaved list, and three that misbehave as real ones do.
#pragma once

#include <string>

#include "service/base/http.h"

namespace pagewarden::cli {

class SampleApi {
 public:
  // The sources that describe it, when it is served at `origin`.
  static std::string Configuration(const std::string& origin);

  http::Response Respond(const http::Request& request);

 private:
  http::Response Integrations(int offset, int limit);

  int ticket_requests_ = 0;
  int integration_requests_ = 0;
};

}  // namespace pagewarden::cli
