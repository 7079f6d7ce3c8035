#include "service/source/source.h"

#include "absl/strings/ascii.h"

namespace pagewarden::source {

Scalar TextScalar(string_view text) {
  Scalar scalar;
  scalar.set_text(std::string(text));
  return scalar;
}

Scalar NumberScalar(int64_t number) {
  Scalar scalar = TextScalar(StrCat(number));
  scalar.set_bare(true);
  return scalar;
}

Scalar ScalarOf(json::Value value) {
  Scalar scalar = TextScalar(value.text());
  scalar.set_bare(!value.is(json::Type::kString));
  return scalar;
}

absl::StatusOr<json::Document> DecodeJson(const http::Response& response,
                                          const Source& /*source*/) {
  auto document = json::Document::Parse(response.body);
  if (!absl::IsInvalidArgument(document.status())) return document;
  return absl::InvalidArgumentError(
      StrCat("the body is not valid JSON: ", document.status().message()));
}

std::optional<Place> Place::Parse(string_view text) {
  if (text.empty() || text[0] == '/') {
    auto path = json::ParsePointer(text);
    if (!path) return std::nullopt;
    return Place{.kind = Kind::kBody, .path = *std::move(path)};
  }
  if (!absl::StartsWithIgnoreCase(text, "header:")) return Place{.name = std::string(text)};
  const string_view name = absl::StripAsciiWhitespace(text.substr(text.find(':') + 1));
  if (!http::IsToken(name)) return std::nullopt;
  return Place{.kind = Kind::kHeader, .name = std::string(name)};
}

std::string Place::Text() const {
  if (kind == Kind::kBody) return json::FormatPointer(path);
  return kind == Kind::kHeader ? "header:" + name : name;
}

bool Place::SameAs(const Place& other) const {
  return kind == other.kind && path == other.path &&
         (kind == Kind::kHeader ? absl::EqualsIgnoreCase(name, other.name) : name == other.name);
}

}  // namespace pagewarden::source
