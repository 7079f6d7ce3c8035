// Turns command-line text into the API's messages.
#pragma once

#include "service/base/status.h"
#include "service/cli/arguments.h"

namespace pagewarden::cli {

absl::StatusOr<v1::Query> QueryOf(const QueryArguments& arguments);
absl::StatusOr<v1::Budget> BudgetOf(const BudgetArguments& arguments);

// From texts such as "org=acme".
absl::StatusOr<google::protobuf::Map<std::string, std::string>> ParamsOf(
    const std::vector<std::string>& texts);

absl::StatusOr<google::protobuf::Duration> DurationOf(string_view flag, string_view text);

// The enum's value by its name less the prefix, as in "keep-first". 0 for empty text.
absl::StatusOr<int> EnumOf(string_view flag, string_view text,
                           const google::protobuf::EnumDescriptor& type);

}  // namespace pagewarden::cli
