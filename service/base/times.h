// Conversions between abseil's times, protobuf's and text.
#pragma once

#include <google/protobuf/duration.pb.h>
#include <google/protobuf/timestamp.pb.h>

#include <optional>
#include <string>

#include "absl/time/time.h"
#include "service/base/text.h"

namespace pagewarden {

google::protobuf::Duration ToProto(absl::Duration duration);
google::protobuf::Timestamp ToProto(absl::Time time);
absl::Duration FromProto(const google::protobuf::Duration& duration);
absl::Time FromProto(const google::protobuf::Timestamp& time);

// An RFC 3339 date and time with its zone.
std::optional<absl::Time> ParseInstant(string_view text);

// "2024-01-31T09:30:00Z".
std::string FormatInstant(absl::Time time);

// "1.25s", to the millisecond.
std::string FormatSpan(absl::Duration duration);

}  // namespace pagewarden
