// The HTTP listener: keeps web pages out, then routes to the JSON API or to MCP.
#pragma once

#include "service/engine/engine.h"
#include "service/io/http_server.h"

namespace pagewarden::api {

// `settings.http_listen` must be set.
absl::StatusOr<std::shared_ptr<io::HttpServer>> OpenHttpDoor(engine::Engine& engine,
                                                             const config::Settings& settings);

}  // namespace pagewarden::api
