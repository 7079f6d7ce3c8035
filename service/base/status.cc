#include "service/base/status.h"

#include "absl/strings/cord.h"
#include "absl/strings/strip.h"
#include "pagewarden/rpc/v1/details.pb.h"
#include "service/base/times.h"

namespace pagewarden {
namespace {

constexpr string_view kRecovery = "pagewarden/recovery";
constexpr string_view kRetryDelay = "pagewarden/retry_delay";

struct Meaning {
  absl::StatusCode code;
  v1::Recovery recovery;
};

Meaning MeaningOf(v1::ErrorReason reason) {
  using enum absl::StatusCode;
  switch (reason) {
    case v1::ERROR_REASON_SOURCE_NOT_FOUND:
    case v1::ERROR_REASON_WORKLIST_NOT_FOUND:
      return {kNotFound, v1::RECOVERY_FIX_REQUEST};
    case v1::ERROR_REASON_INVALID_REQUEST:
      return {kInvalidArgument, v1::RECOVERY_FIX_REQUEST};
    case v1::ERROR_REASON_SCAN_NOT_FOUND:
      return {kNotFound, v1::RECOVERY_RESTART_SCAN};
    case v1::ERROR_REASON_INVALID_REF:
      return {kInvalidArgument, v1::RECOVERY_RESTART_SCAN};
    case v1::ERROR_REASON_CURSOR_QUERY_MISMATCH:
    case v1::ERROR_REASON_SNAPSHOT_UNAVAILABLE:
    case v1::ERROR_REASON_EVIDENCE_UNAVAILABLE:
    case v1::ERROR_REASON_WRONG_STATE:
      return {kFailedPrecondition, v1::RECOVERY_FIX_REQUEST};
    case v1::ERROR_REASON_NOT_RESUMABLE:
      return {kFailedPrecondition, v1::RECOVERY_RESTART_SCAN};
    case v1::ERROR_REASON_APPROVAL_REQUIRED:
      return {kFailedPrecondition, v1::RECOVERY_ASK_OPERATOR};
    case v1::ERROR_REASON_UNAUTHENTICATED:
      return {kUnauthenticated, v1::RECOVERY_REAUTHORIZE};
    case v1::ERROR_REASON_ACCESS_DENIED:
      return {kPermissionDenied, v1::RECOVERY_REAUTHORIZE};
    case v1::ERROR_REASON_QUOTA_EXCEEDED:
      return {kResourceExhausted, v1::RECOVERY_RETRY_LATER};
    case v1::ERROR_REASON_STORE_UNAVAILABLE:
      return {kUnavailable, v1::RECOVERY_RETRY_LATER};
    case v1::ERROR_REASON_STATE_LOST:
      return {kDataLoss, v1::RECOVERY_RESTART_SCAN};
    default:
      return {kInternal, v1::RECOVERY_ASK_OPERATOR};
  }
}

void AddDetail(rpc::v1::Status& status, const google::protobuf::Message& detail) {
  google::protobuf::Any& packed = *status.add_details();
  packed.set_type_url("type.googleapis.com/google.rpc." + detail.GetDescriptor()->name());
  packed.set_value(detail.SerializeAsString());
}

}  // namespace

absl::Status Error(v1::ErrorReason reason, string_view message) {
  // gRPC's trailers have a small size limit, and the message goes in twice.
  return {MeaningOf(reason).code, StrCat(NameOf(reason), ": ", Printable(message, 1000))};
}

absl::Status Invalid(string_view field, string_view problem) {
  return Error(v1::ERROR_REASON_INVALID_REQUEST, StrCat(field, " ", problem));
}

absl::Status WithRecovery(absl::Status error, v1::Recovery recovery) {
  error.SetPayload(kRecovery, absl::Cord(v1::Recovery_Name(recovery)));
  return error;
}

v1::Recovery RecoveryOf(const absl::Status& error) {
  v1::Recovery recovery = MeaningOf(ReasonOf(error)).recovery;
  if (const auto name = error.GetPayload(kRecovery))
    v1::Recovery_Parse(std::string(*name), &recovery);
  return recovery;
}

absl::Status WithRetryDelay(absl::Status error, absl::Duration delay) {
  error.SetPayload(kRetryDelay, absl::Cord(absl::FormatDuration(delay)));
  return error;
}

v1::ErrorReason ReasonOf(const absl::Status& error) {
  v1::ErrorReason reason = v1::ERROR_REASON_UNSPECIFIED;
  const string_view name = error.message().substr(0, error.message().find(':'));
  v1::ErrorReason_Parse(StrCat("ERROR_REASON_", name), &reason);
  return reason;
}

std::optional<absl::Duration> RetryDelayOf(const absl::Status& error) {
  const auto payload = error.GetPayload(kRetryDelay);
  absl::Duration delay;
  if (!payload || !absl::ParseDuration(std::string(*payload), &delay)) return std::nullopt;
  return delay;
}

std::string RpcDetails(const absl::Status& error) {
  const v1::ErrorReason reason = ReasonOf(error);
  const v1::Recovery recovery = RecoveryOf(error);
  rpc::v1::ErrorInfo info;
  info.set_reason(NameOf(reason));
  info.set_domain("pagewarden");
  (*info.mutable_metadata())["retryable"] = recovery == v1::RECOVERY_RETRY_LATER ? "true" : "false";
  (*info.mutable_metadata())["recovery"] = NameOf(recovery);

  rpc::v1::Status status;
  status.set_code(error.raw_code());
  status.set_message(std::string(error.message()));
  AddDetail(status, info);
  if (const auto delay = RetryDelayOf(error)) {
    rpc::v1::RetryInfo retry;
    *retry.mutable_retry_delay() = ToProto(*delay);
    AddDetail(status, retry);
  }
  return status.SerializeAsString();
}

std::string NameOf(v1::ErrorReason reason) {
  return std::string(absl::StripPrefix(v1::ErrorReason_Name(reason), "ERROR_REASON_"));
}

std::string NameOf(v1::StopReason reason) {
  return std::string(absl::StripPrefix(v1::StopReason_Name(reason), "STOP_REASON_"));
}

std::string NameOf(v1::Recovery recovery) {
  return std::string(absl::StripPrefix(v1::Recovery_Name(recovery), "RECOVERY_"));
}

std::string NameOf(v1::Consistency consistency) {
  return std::string(absl::StripPrefix(v1::Consistency_Name(consistency), "CONSISTENCY_"));
}

}  // namespace pagewarden
