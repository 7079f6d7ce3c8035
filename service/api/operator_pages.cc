#include "service/api/operator_pages.h"

#include "service/access/identity.h"
#include "service/api/json_api.h"
#include "service/base/digest.h"
#include "service/io/embedded.h"
#include "service/io/metrics.h"

namespace pagewarden::api {
namespace {

// Should markup from a caller or an upstream ever reach the page, it can neither run nor load.
constexpr string_view kPagePolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

bool Gets(const http::Request& request, string_view path) {
  return request.method == "GET" && request.url.path == path;
}

http::Response Text(int status, std::string body) {
  return {status, {{"Content-Type", "text/plain; charset=utf-8"}}, std::move(body)};
}

std::string TypeOf(string_view file) {
  if (absl::EndsWith(file, ".js")) return "text/javascript; charset=utf-8";
  if (absl::EndsWith(file, ".css")) return "text/css; charset=utf-8";
  if (absl::EndsWith(file, ".svg")) return "image/svg+xml";
  return "text/html; charset=utf-8";
}

}  // namespace

std::optional<http::Response> ServeHealth(const engine::Engine& engine,
                                          const http::Request& request) {
  if (Gets(request, "/healthz")) return Text(200, "alive\n");
  if (!Gets(request, "/readyz")) return std::nullopt;
  if (engine.runners.ready()) return Text(200, "ready\n");
  return Text(503, engine.runners.draining() ? "draining\n" : "Redis is not taking writes\n");
}

std::optional<http::Response> ServeMetrics(const engine::Engine& engine,
                                           const http::Request& request) {
  if (!Gets(request, "/metrics")) return std::nullopt;
  const std::string& wanted = engine.settings->metrics_token_digest;
  const std::string header = request.headers.Get("Authorization").value_or("");
  if (!wanted.empty() && Digest({access::BearerToken(header).value_or("")}) != wanted) {
    return ErrorResponse(Error(v1::ERROR_REASON_UNAUTHENTICATED,
                               "send the metrics_token as \"Authorization: Bearer ...\""));
  }
  return http::Response{200,
                        {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}},
                        metrics::Render(engine.runners.ready(), engine.runners.busy_count())};
}

std::optional<http::Response> ServeDashboard(const http::Request& request) {
  string_view path = request.url.path;
  if (path == "/") path = "/dashboard/index.html";
  if (request.method != "GET" || !absl::StartsWith(path, "/dashboard/")) return std::nullopt;
  const auto file = io::EmbeddedFiles().find(path.substr(1));
  if (file == io::EmbeddedFiles().end()) return std::nullopt;
  return http::Response{200,
                        {{"Content-Type", TypeOf(path)},
                         {"Content-Security-Policy", std::string(kPagePolicy)},
                         {"Referrer-Policy", "no-referrer"}},
                        std::string(file->second)};
}

}  // namespace pagewarden::api
