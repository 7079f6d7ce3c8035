// Errors of the API as absl::Status, and macros that pass a failure up.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "pagewarden/v1/scan_service.pb.h"
#include "service/base/text.h"

namespace pagewarden {

// A failure with the reason's own status code. The message starts with the reason's name.
absl::Status Error(v1::ErrorReason reason, string_view message);

// INVALID_REQUEST for one field.
absl::Status Invalid(string_view field, string_view problem);

// For a failure that its reason's usual recovery does not fit.
absl::Status WithRecovery(absl::Status error, v1::Recovery recovery);
absl::Status WithRetryDelay(absl::Status error, absl::Duration delay);

// UNSPECIFIED unless the status came from Error().
v1::ErrorReason ReasonOf(const absl::Status& error);
v1::Recovery RecoveryOf(const absl::Status& error);
std::optional<absl::Duration> RetryDelayOf(const absl::Status& error);

// The failure as a serialized google.rpc.Status, with ErrorInfo and any RetryInfo.
std::string RpcDetails(const absl::Status& error);

// Enum names less their prefix, such as "INVALID_REF".
std::string NameOf(v1::ErrorReason reason);
std::string NameOf(v1::StopReason reason);
std::string NameOf(v1::Recovery recovery);
std::string NameOf(v1::Consistency consistency);

}  // namespace pagewarden

#define PW_PASTE_INNER(a, b) a##b
#define PW_PASTE(a, b) PW_PASTE_INNER(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and declarations.
#define PW_CHECK_WITH(leave, ...) \
  if (absl::Status pw_status = (__VA_ARGS__); !pw_status.ok()) leave pw_status

#define PW_ASSIGN_WITH(leave, result, target, ...) \
  auto result = (__VA_ARGS__);                     \
  if (!result.ok()) leave result.status();         \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define RETURN_IF_ERROR(...) PW_CHECK_WITH(return, __VA_ARGS__)
#define CO_RETURN_IF_ERROR(...) PW_CHECK_WITH(co_return, __VA_ARGS__)
#define ASSIGN_OR_RETURN(target, ...) \
  PW_ASSIGN_WITH(return, PW_PASTE(pw_result_, __LINE__), target, __VA_ARGS__)
#define CO_ASSIGN_OR_RETURN(target, ...) \
  PW_ASSIGN_WITH(co_return, PW_PASTE(pw_result_, __LINE__), target, __VA_ARGS__)
