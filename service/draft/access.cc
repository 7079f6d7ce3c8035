#include "service/draft/access.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "service/draft/conventions.h"

namespace pagewarden::draft {
namespace {

using source::Place;
using source::Secret;

constexpr const char* kPlaceholder = "API_TOKEN";

std::string YamlOf(const Secret& secret) {
  if (secret.kind == Secret::Kind::kFile) return FlowMap({{"file", Scalar(secret.name)}});
  return FlowMap({{"env", secret.kind == Secret::Kind::kEnv ? Scalar(secret.name) : kPlaceholder}});
}

std::string YamlOf(const source::TokenAuth& auth) {
  if (absl::EqualsIgnoreCase(auth.to.name, "Authorization") && auth.prefix == "Bearer ")
    return FlowMap({{"bearer", YamlOf(auth.token)}});
  return FlowMap({{auth.to.kind == Place::Kind::kHeader ? "header" : "query",
                   FlowMap({{"name", Scalar(auth.to.name)},
                            {"prefix", auth.prefix.empty() ? "" : Scalar(auth.prefix)},
                            {"value", YamlOf(auth.token)}})}});
}

}  // namespace

absl::Status Access::AddHeader(string_view line) {
  const std::pair<string_view, string_view> parts = absl::StrSplit(line, absl::MaxSplits(':', 1));
  const string_view name = absl::StripAsciiWhitespace(parts.first);
  const string_view value = absl::StripAsciiWhitespace(parts.second);
  if (!http::IsToken(name) || value.empty() || !http::IsHeaderValue(value)) {
    return absl::InvalidArgumentError("a header must be written 'Name: value', on one line");
  }
  if (IsHarmlessHeader(name)) {
    headers_.Set(name, value);
    return absl::OkStatus();
  }
  std::string scheme;
  for (const string_view known : {"Bearer ", "Basic ", "Token ", "ApiKey ", "SSWS "}) {
    if (absl::StartsWithIgnoreCase(value, known))
      scheme = std::string(value.substr(0, known.size()));
  }
  return SetAuth(
      source::TokenAuth{{Place::Kind::kHeader, std::string(name)},
                        scheme,
                        {Secret::Kind::kLiteral, std::string(value.substr(scheme.size()))}});
}

absl::Status Access::SetAuth(source::Auth auth) {
  if (has_auth()) {
    return absl::InvalidArgumentError(
        "a source has one credential, but two were given; any header but Accept, "
        "a version and the like counts as one");
  }
  auth_ = std::move(auth);
  return absl::OkStatus();
}

absl::Status Access::TakeFrom(Url& url) {
  for (const auto& [name, value] : url.Params()) {
    if (!LooksSecret(name)) continue;
    RETURN_IF_ERROR(
        SetAuth(source::TokenAuth{{.name = name}, "", {Secret::Kind::kLiteral, value}}));
    url.RemoveParam(name);
  }
  return absl::OkStatus();
}

void Access::WriteTo(Draft& draft) const {
  std::vector<std::pair<std::string, std::string>> headers;
  for (const auto& [name, value] : headers_) headers.emplace_back(name, Scalar(value));
  if (!headers.empty()) draft.Set("headers", FlowMap(headers));
  if (const auto* token = std::get_if<source::TokenAuth>(&auth_)) {
    const bool withheld = token->token.kind == Secret::Kind::kLiteral;
    draft.Set("auth", YamlOf(*token),
              withheld ? StrCat("Set ", kPlaceholder, " to the value that you gave for ",
                                token->to.name, ", less any scheme.")
                       : "");
  } else if (const auto* basic = std::get_if<source::BasicAuth>(&auth_)) {
    draft.Set("auth", FlowMap({{"basic", FlowMap({{"username", Scalar(basic->username.name)},
                                                  {"password", YamlOf(basic->password)}})}}));
  }
  if (!route.ca_file.empty()) draft.Set("tls", FlowMap({{"ca_file", Scalar(route.ca_file)}}));
}

}  // namespace pagewarden::draft
