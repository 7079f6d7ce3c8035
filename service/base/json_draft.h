// JSON under construction. Leaves are JSON text, so numbers keep their digits.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "service/base/json.h"

namespace pagewarden::json {

class Draft {
 public:
  // An empty object.
  Draft() = default;
  explicit Draft(Value value);

  // Puts the JSON text `raw` at `path`, making objects on the way. A step into an array is an
  // index, and one past the end appends.
  void Set(const Path& path, string_view raw);

  std::string Text() const;

 private:
  Draft& Child(const std::string& step);
  void AppendTo(std::string& out) const;

  std::string key_;
  std::string leaf_;  // Empty for a container.
  bool is_array_ = false;
  std::vector<Draft> children_;
};

}  // namespace pagewarden::json
