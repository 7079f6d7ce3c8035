// Every RPC over HTTP, as proto JSON. docs/http.md lists the routes.
#pragma once

#include "service/api/methods.h"
#include "service/io/http_server.h"

namespace pagewarden::api {

Task<io::Answer> ServeJson(engine::Engine& engine, const http::Request& request, const Peer& peer);

// In the form of Google's APIs: {"error": {"code", "status", "message", "details"}}.
http::Response ErrorResponse(const absl::Status& error);

}  // namespace pagewarden::api
