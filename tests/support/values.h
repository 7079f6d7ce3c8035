// Test inputs, written as text.
#pragma once

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>

#include <string>
#include <vector>

#include "service/base/status.h"
#include "service/source/source.h"

namespace pagewarden {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

template <typename Message>
Message Proto(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message))
    throw std::invalid_argument(text);
  return message;
}

// Fails the test, with the status, if there is no value.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

// "OK", or the error's message.
std::string MessageOf(const absl::Status& status);

inline constexpr const char* kCursor = "pagination: {style: cursor, next: /next, to: cursor}";

// The members of a source's YAML map. `url` and `records` are added unless `keys` has them.
std::string SourceYaml(const std::string& keys, const std::string& origin = "https://api.test");
std::shared_ptr<const source::Source> SourceFrom(const std::string& keys);

// {"data": [{"id": first}, ... {"id": last}], <more>}
std::string PageJson(int first, int last, const std::string& more = "");
// "first" ... "last".
std::vector<std::string> Ids(int first, int last);

}  // namespace pagewarden
