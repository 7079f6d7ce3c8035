#include "service/api/methods.h"

#include <google/protobuf/unknown_field_set.h>

#include <algorithm>

#include "absl/strings/strip.h"
#include "service/api/tool_methods.h"
#include "service/base/trace.h"
#include "service/engine/operations.h"
#include "service/io/log.h"
#include "service/io/metrics.h"
#include "service/scan/records/record_log.h"

namespace pagewarden::api {
namespace {

using engine::Call;
using engine::Engine;

template <typename Request, typename Response>
Task<absl::Status> RunTyped(Result<Response> (*operation)(Engine&, const Call&, const Request&),
                            Engine& engine, const Call& call, const Message& request,
                            Message& response) {
  CO_ASSIGN_OR_RETURN(static_cast<Response&>(response),
                      co_await operation(engine, call, static_cast<const Request&>(request)));
  co_return absl::OkStatus();
}

template <typename Request, typename Response>
Method Unary(Result<Response> (*operation)(Engine&, const Call&, const Request&)) {
  return {std::string(absl::StripSuffix(Request::descriptor()->name(), "Request")),
          &Request::default_instance(), &Response::default_instance(),
          std::bind_front(RunTyped<Request, Response>, operation)};
}

Task<absl::Status> AuthenticateAndRun(Engine& engine, const Method& method, const Peer& peer,
                                      Call& call, const Message& request, Message& response) {
  CO_ASSIGN_OR_RETURN(call.caller,
                      co_await Authenticate(engine, call.settings->policy, peer.presented));
  CO_RETURN_IF_ERROR(RefuseUnknownFields(request, "request"));
  co_return co_await method.run(engine, call, request, response);
}

// NOT_FOUND is also how a caller is refused what belongs to another.
bool IsRefusal(const absl::Status& status) {
  return absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status) ||
         absl::IsResourceExhausted(status) || absl::IsNotFound(status) ||
         ReasonOf(status) == v1::ERROR_REASON_APPROVAL_REQUIRED;
}

void AuditRefusal(const std::string& method, const Call& call, const Message& request,
                  const absl::Status& status) {
  const auto text_of = [&request](const char* name) {
    const auto* field = request.GetDescriptor()->FindFieldByName(name);
    return field != nullptr ? Printable(request.GetReflection()->GetString(request, field)) : "";
  };
  const auto ref = scan::Reference::Parse(text_of("ref"));
  const access::Principal* principal = call.caller.principal;
  io::LogAudit("call refused", {{"method", method},
                                {"scan_id", ref ? ref->scan_id : text_of("scan_id")},
                                {"worklist_id", text_of("worklist_id")},
                                {"principal", principal != nullptr ? principal->name : ""},
                                {"tenant", principal != nullptr ? principal->tenant : ""},
                                {"end_user", call.caller.end_user},
                                {"trace_id", TraceIdOf(call.traceparent)},
                                {"error", status.message()}});
}

Task<absl::Status> Observe(Task<absl::Status> work, const Method& method, const Call& call,
                           const Message& request, Accounting accounting) {
  const absl::Time began = absl::Now();
  absl::Status status;
  try {
    status = co_await std::move(work);
  } catch (const std::exception& error) {
    io::LogError("a call failed", {{"method", method.name}, {"error", error.what()}});
    status = Error(v1::ERROR_REASON_UNSPECIFIED, "the service failed; its log has the cause");
  }
  const std::string name = accounting.name != nullptr ? accounting.name : method.name;
  if (!status.ok() || accounting.counts_success)
    metrics::CallEnded(name, status.code(), absl::Now() - began);
  if (IsRefusal(status)) AuditRefusal(name, call, request, status);
  co_return status;
}

}  // namespace

absl::Status RefuseUnknownFields(const Message& message, const std::string& path) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (const auto& unknown = reflection.GetUnknownFields(message); !unknown.empty()) {
    return Invalid(path, StrCat("has field number ", unknown.field(0).number(),
                                ", which this release does not know"));
  }
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr || field->is_map()) continue;
    const std::string inner = StrCat(path, ".", field->name());
    if (!field->is_repeated()) {
      RETURN_IF_ERROR(RefuseUnknownFields(reflection.GetMessage(message, field), inner));
      continue;
    }
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      RETURN_IF_ERROR(RefuseUnknownFields(reflection.GetRepeatedMessage(message, field, i), inner));
    }
  }
  return absl::OkStatus();
}

const Method* FindMethod(string_view name) {
  static const std::vector<Method> methods = {Unary(engine::NextPage),
                                              Unary(engine::StartScan),
                                              Unary(engine::Report),
                                              Unary(engine::ResumeScan),
                                              Unary(engine::CancelScan),
                                              Unary(engine::ListSources),
                                              Unary(engine::GetRecords),
                                              Unary(engine::ReadJournal),
                                              Unary(engine::SealWorklist),
                                              Unary(engine::GetWorklist),
                                              Unary(engine::ListItems),
                                              Unary(engine::ApproveWorklist),
                                              Unary(engine::ClaimItems),
                                              Unary(engine::FileReceipt),
                                              Unary(engine::SettleItem),
                                              Unary(engine::ListScans),
                                              Unary(engine::CountScans),
                                              Unary(engine::ListWorklists),
                                              Unary(engine::GetCaller),
                                              Unary(engine::ListGaps),
                                              Unary(engine::Ask),
                                              Unary(engine::DiffScans),
                                              Unary(engine::DescribeSource),
                                              Unary(ListTools),
                                              Unary(CallTool)};
  const auto found =
      std::ranges::find_if(methods, [name](const Method& method) { return method.name == name; });
  return found == methods.end() ? nullptr : &*found;
}

Task<absl::Status> Invoke(Engine& engine, const Method& method, const Peer& peer,
                          const Message& request, Message& response, Accounting accounting) {
  Call call{.settings = engine.settings,
            .deadline = peer.deadline,
            .hangup = peer.hangup,
            .traceparent = ReadTraceparent(peer.traceparent)};
  co_return co_await Observe(AuthenticateAndRun(engine, method, peer, call, request, response),
                             method, call, request, accounting);
}

Task<absl::Status> InvokeWithin(Engine& engine, const Method& method, const Call& call,
                                const Message& request, Message& response) {
  return Observe(method.run(engine, call, request, response), method, call, request, {});
}

}  // namespace pagewarden::api
