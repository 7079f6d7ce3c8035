// URLs, read by the same parser that later sends them, so that the two cannot disagree on a host.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "service/base/text.h"

namespace pagewarden {

// Path and query are as they go on the wire. There is no fragment.
struct Url {
  std::string origin;  // "https://example.com", in lower case, with the port unless the default.
  std::string path;
  std::string query;
  bool has_user_info = false;

  // Reads an absolute URL, or resolves `reference` against `base`.
  static std::optional<Url> Parse(string_view reference, string_view base = "");

  std::string Text() const { return StrCat(origin, path, query.empty() ? "" : "?", query); }
  bool IsHttp() const;

  // Decoded names and values.
  std::vector<std::pair<std::string, std::string>> Params() const;
  void AddParam(string_view name, string_view value);
  // Leaves the other parameters' bytes as they are.
  void RemoveParam(string_view name);
};

// Escapes all but RFC 3986's unreserved characters.
std::string PercentEncode(string_view text);
std::string PercentDecode(string_view text);

}  // namespace pagewarden
