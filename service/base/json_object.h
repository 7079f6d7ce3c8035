// Writes a JSON object a member at a time, in order.
#pragma once

#include <string>
#include <vector>

#include "service/base/json.h"

namespace pagewarden::json {

class Object {
 public:
  // `raw` is JSON text.
  Object& Raw(string_view name, string_view raw) {
    StrAppend(&members_, members_.empty() ? "" : ",", Quote(name), ":", raw);
    return *this;
  }
  Object& Text(string_view name, string_view text) { return Raw(name, Quote(text)); }
  Object& Number(string_view name, int64_t number) { return Raw(name, StrCat(number)); }
  Object& Bool(string_view name, bool value) { return Raw(name, value ? "true" : "false"); }
  Object& Nested(string_view name, const Object& object) { return Raw(name, object.Done()); }

  std::string Done() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

// Of JSON texts.
inline std::string ArrayOf(const std::vector<std::string>& elements) {
  return StrCat("[", absl::StrJoin(elements, ","), "]");
}

template <typename Texts>
std::string ArrayOfTexts(const Texts& texts) {
  return StrCat(
      "[",
      absl::StrJoin(texts, ",", [](std::string* out, string_view text) { *out += Quote(text); }),
      "]");
}

}  // namespace pagewarden::json
