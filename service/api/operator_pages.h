// What the HTTP listener serves to operators: health, metrics and the dashboard's files.
#pragma once

#include <optional>

#include "service/engine/engine.h"

namespace pagewarden::api {

// Each is empty if the request is for something else.
std::optional<http::Response> ServeHealth(const engine::Engine& engine,
                                          const http::Request& request);
std::optional<http::Response> ServeMetrics(const engine::Engine& engine,
                                           const http::Request& request);
std::optional<http::Response> ServeDashboard(const http::Request& request);

}  // namespace pagewarden::api
