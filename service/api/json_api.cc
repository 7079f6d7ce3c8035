#include "service/api/json_api.h"

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "service/api/watch.h"
#include "service/base/json_object.h"
#include "service/base/proto_json.h"

namespace pagewarden::api {
namespace {

struct Route {
  string_view verb;
  string_view path;  // A segment in braces is that field of the request.
  string_view method;
};

constexpr std::array<Route, 26> kRoutes = {{
    {"GET", "/v1/caller", "GetCaller"},
    {"GET", "/v1/sources", "ListSources"},
    {"GET", "/v1/sources/{source}", "DescribeSource"},
    {"POST", "/v1/scans", "StartScan"},
    {"GET", "/v1/scans", "ListScans"},
    {"GET", "/v1/scan-counts", "CountScans"},
    {"GET", "/v1/scans/{scan_id}", "Report"},
    {"POST", "/v1/scans/{scan_id}/resume", "ResumeScan"},
    {"POST", "/v1/scans/{scan_id}/cancel", "CancelScan"},
    {"GET", "/v1/scans/{scan_id}/records", "GetRecords"},
    {"GET", "/v1/scans/{scan_id}/journal", "ReadJournal"},
    {"GET", "/v1/scans/{scan_id}/gaps", "ListGaps"},
    {"GET", "/v1/scans/{scan_id}/watch", "WatchScan"},
    {"POST", "/v1/pages", "NextPage"},
    {"POST", "/v1/ask", "Ask"},
    {"POST", "/v1/diff", "DiffScans"},
    {"GET", "/v1/tools", "ListTools"},
    {"POST", "/v1/tools/{name}", "CallTool"},
    {"POST", "/v1/worklists", "SealWorklist"},
    {"GET", "/v1/worklists", "ListWorklists"},
    {"GET", "/v1/worklists/{worklist_id}", "GetWorklist"},
    {"GET", "/v1/worklists/{worklist_id}/items", "ListItems"},
    {"POST", "/v1/worklists/{worklist_id}/approve", "ApproveWorklist"},
    {"POST", "/v1/worklists/{worklist_id}/claim", "ClaimItems"},
    {"POST", "/v1/worklists/{worklist_id}/receipt", "FileReceipt"},
    {"POST", "/v1/worklists/{worklist_id}/settle", "SettleItem"},
}};

constexpr size_t kMaxQueryParams = 200;

using Fields = std::vector<std::pair<std::string, std::string>>;

// The fields that the path gives, if it fits the route.
std::optional<Fields> Match(const Route& route, const std::string& path) {
  const std::vector<string_view> wanted = absl::StrSplit(route.path, '/');
  const std::vector<string_view> given = absl::StrSplit(path, '/');
  if (wanted.size() != given.size()) return std::nullopt;
  Fields fields;
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (absl::StartsWith(wanted[i], "{")) {
      fields.emplace_back(wanted[i].substr(1, wanted[i].size() - 2), PercentDecode(given[i]));
    } else if (wanted[i] != given[i]) {
      return std::nullopt;
    }
  }
  return fields;
}

// From the body, then the query, then the path.
absl::Status ReadRequest(const http::Request& request, const Fields& from_path, Message& message) {
  if (!request.body.empty()) {
    const auto body = json::Document::Parse(request.body);
    if (!body.ok())
      return Invalid("the body", StrCat("is not valid JSON: ", body.status().message()));
    RETURN_IF_ERROR(MergeJson(body->root(), message));
  }
  Fields fields = Url{.query = absl::StrReplaceAll(request.url.query, {{"+", "%20"}})}.Params();
  if (fields.size() > kMaxQueryParams)
    return Invalid("the query", StrCat("is past the limit of ", kMaxQueryParams, " parameters"));
  fields.insert(fields.end(), from_path.begin(), from_path.end());
  for (const auto& [name, text] : fields) {
    // An entry of a map is written as params.NAME=VALUE.
    const std::pair<string_view, string_view> parts = absl::StrSplit(name, absl::MaxSplits('.', 1));
    const auto value = json::Document::Parse(
        parts.second.empty() ? json::Quote(text) : json::Object().Text(parts.second, text).Done());
    if (!value.ok()) return Invalid(Printable(name), "must be UTF-8");
    RETURN_IF_ERROR(MergeJsonField(parts.first, value->root(), message));
  }
  return absl::OkStatus();
}

int HttpStatusOf(absl::StatusCode code) {
  using enum absl::StatusCode;
  switch (code) {
    case kInvalidArgument:
    case kFailedPrecondition:
      return 400;
    case kUnauthenticated:
      return 401;
    case kPermissionDenied:
      return 403;
    case kNotFound:
      return 404;
    case kUnimplemented:
      return 405;
    case kResourceExhausted:
      return 429;
    case kUnavailable:
      return 503;
    default:
      return 500;
  }
}

Task<std::string> NextLine(std::shared_ptr<std::optional<Watch>> watch) {
  if (!*watch) co_return "";
  const auto next = co_await (*watch)->Next();
  if (next.ok()) co_return *next ? ProtoJson(**next, true) : "";
  watch->reset();
  co_return ErrorResponse(next.status()).body;
}

// One JSON object a line. A failure after the first is a last line that holds the error.
Task<io::Answer> ServeWatch(engine::Engine& engine, const Peer& peer,
                            const v1::WatchScanRequest& request) {
  const auto watch = std::make_shared<std::optional<Watch>>(std::in_place, engine, peer, request);
  const auto first = co_await (*watch)->Next();
  if (!first.ok()) co_return io::Answer{ErrorResponse(first.status())};
  co_return io::Answer{
      {200, {{"Content-Type", "application/x-ndjson"}}, ProtoJson(first->value(), true)},
      [watch] { return NextLine(watch); }};
}

Result<io::Answer> ServeRoute(engine::Engine& engine, const Route& route,
                              const http::Request& request, const Fields& from_path,
                              const Peer& peer) {
  if (route.method == "WatchScan") {
    v1::WatchScanRequest watch;
    CO_RETURN_IF_ERROR(ReadRequest(request, from_path, watch));
    co_return co_await ServeWatch(engine, peer, watch);
  }
  const Method& method = *FindMethod(route.method);
  const std::unique_ptr<Message> in(method.request->New());
  const std::unique_ptr<Message> out(method.response->New());
  CO_RETURN_IF_ERROR(ReadRequest(request, from_path, *in));
  CO_RETURN_IF_ERROR(co_await Invoke(engine, method, peer, *in, *out));
  const Message* shown = out.get();
  if (route.method == "Report") shown = &static_cast<v1::ReportResponse&>(*out).report();
  if (const auto* answer = out->GetDescriptor()->FindFieldByName("answer"))
    shown = &out->GetReflection()->GetMessage(*out, answer);
  co_return io::Answer{{200, {{"Content-Type", "application/json"}}, ProtoJson(*shown, true)}};
}

}  // namespace

Task<io::Answer> ServeJson(engine::Engine& engine, const http::Request& request, const Peer& peer) {
  std::vector<string_view> verbs;
  for (const Route& route : kRoutes) {
    const std::optional<Fields> from_path = Match(route, request.url.path);
    if (!from_path) continue;
    verbs.push_back(route.verb);
    if (route.verb != request.method) continue;
    auto answer = co_await ServeRoute(engine, route, request, *from_path, peer);
    co_return answer.ok() ? *std::move(answer) : io::Answer{ErrorResponse(answer.status())};
  }
  if (verbs.empty()) {
    co_return io::Answer{ErrorResponse(
        absl::NotFoundError("INVALID_REQUEST: there is no such route; start at GET /v1/sources"))};
  }
  const std::string allowed = absl::StrJoin(verbs, ", ");
  io::Answer answer{
      ErrorResponse(absl::UnimplementedError("INVALID_REQUEST: this route takes " + allowed))};
  answer.response.headers.Add("Allow", allowed);
  co_return answer;
}

http::Response ErrorResponse(const absl::Status& error) {
  http::Response response{HttpStatusOf(error.code()), {{"Content-Type", "application/json"}}};
  const v1::Recovery recovery = RecoveryOf(error);
  std::vector<std::string> details = {
      json::Object()
          .Text("@type", "type.googleapis.com/google.rpc.ErrorInfo")
          .Text("reason", NameOf(ReasonOf(error)))
          .Text("domain", "pagewarden")
          .Nested("metadata",
                  json::Object()
                      .Text("retryable", recovery == v1::RECOVERY_RETRY_LATER ? "true" : "false")
                      .Text("recovery", NameOf(recovery)))
          .Done()};
  if (const auto delay = RetryDelayOf(error)) {
    const int64_t seconds = absl::ToInt64Seconds(absl::Ceil(*delay, absl::Seconds(1)));
    response.headers.Add("Retry-After", StrCat(seconds));
    details.push_back(json::Object()
                          .Text("@type", "type.googleapis.com/google.rpc.RetryInfo")
                          .Text("retry_delay", StrCat(seconds, "s"))
                          .Done());
  }
  const json::Object body = json::Object()
                                .Number("code", response.status)
                                .Text("status", absl::StatusCodeToString(error.code()))
                                .Text("message", error.message())
                                .Raw("details", json::ArrayOf(details));
  response.body = json::Object().Nested("error", body).Done() + "\n";
  return response;
}

}  // namespace pagewarden::api
