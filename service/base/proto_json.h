// The API's messages as JSON.
#pragma once

#include <google/protobuf/message.h>

#include <string>

#include "service/base/json.h"
#include "service/base/status.h"

namespace pagewarden {

// With the .proto's own field names, and fields that hold their default too. Ends with a newline.
std::string ProtoJson(const google::protobuf::Message& message, bool on_one_line);

// Merges proto JSON into the message. It also takes what people and models write instead: "eq" for
// OPERATOR_EQ, "5m" for a duration, 7 for "7", one value for a list. An error is INVALID_REQUEST
// and names the field.
absl::Status MergeJson(json::Value object, google::protobuf::Message& message);

// The same for one field.
absl::Status MergeJsonField(string_view name, json::Value value, google::protobuf::Message& message,
                            const std::string& parent = "");

// By its name in any letter case, with or without its prefix: "keep-first". Null if there is none.
const google::protobuf::EnumValueDescriptor* FindEnumValue(
    const google::protobuf::EnumDescriptor& type, string_view name);
std::string EnumChoices(const google::protobuf::EnumDescriptor& type);

}  // namespace pagewarden
