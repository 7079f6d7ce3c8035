// HTTP messages as values.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "service/base/url.h"

namespace pagewarden::http {

// Names match in any letter case.
class Headers {
 public:
  using Field = std::pair<std::string, std::string>;

  Headers() = default;
  Headers(std::initializer_list<Field> fields) : fields_(fields) {}

  void Add(string_view name, string_view value) { fields_.emplace_back(name, value); }
  void Set(string_view name, string_view value);
  // Lines with the same name are joined by commas.
  std::optional<std::string> Get(string_view name) const;
  // The value of each such line.
  std::vector<string_view> Each(string_view name) const;

  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

 private:
  std::vector<Field> fields_;
};

struct Request {
  std::string method = "GET";
  Url url;
  Headers headers;
  std::string body;
};

struct Response {
  int status = 200;
  Headers headers;
  std::string body;
};

bool IsToken(string_view name);
// False if the text could end the header, or would not arrive as it is.
bool IsHeaderValue(string_view text);

}  // namespace pagewarden::http
