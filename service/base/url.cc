#include "service/base/url.h"

#include <curl/curl.h>

#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace pagewarden {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::optional<std::string> PartOf(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, flags) != CURLUE_OK) return std::nullopt;
  return CurlText(text, curl_free).get();
}

bool Assign(CURLU* url, string_view text) {
  return curl_url_set(url, CURLUPART_URL, std::string(text).c_str(), CURLU_NON_SUPPORT_SCHEME) ==
         CURLUE_OK;
}

std::pair<string_view, string_view> NameAndValue(string_view param) {
  return absl::StrSplit(param, absl::MaxSplits('=', 1));
}

}  // namespace

std::optional<Url> Url::Parse(string_view reference, string_view base) {
  if (absl::StrContains(reference, '\0')) return std::nullopt;
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (!base.empty() && !Assign(parsed.get(), base)) return std::nullopt;
  reference = reference.substr(0, reference.find('#'));
  if (!reference.empty() && !Assign(parsed.get(), reference)) return std::nullopt;
  const auto scheme = PartOf(parsed.get(), CURLUPART_SCHEME);
  if (!scheme) return std::nullopt;

  const auto port = PartOf(parsed.get(), CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
  const std::string host = PartOf(parsed.get(), CURLUPART_HOST).value_or("");
  return Url{
      .origin = absl::AsciiStrToLower(StrCat(*scheme, "://", host, port ? ":" + *port : "")),
      .path = PartOf(parsed.get(), CURLUPART_PATH).value_or("/"),
      .query = PartOf(parsed.get(), CURLUPART_QUERY).value_or(""),
      .has_user_info =
          PartOf(parsed.get(), CURLUPART_USER) || PartOf(parsed.get(), CURLUPART_PASSWORD),
  };
}

bool Url::IsHttp() const {
  return absl::StartsWith(origin, "http://") || absl::StartsWith(origin, "https://");
}

std::vector<std::pair<std::string, std::string>> Url::Params() const {
  std::vector<std::pair<std::string, std::string>> params;
  for (const string_view param : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    const auto [name, value] = NameAndValue(param);
    params.emplace_back(PercentDecode(name), PercentDecode(value));
  }
  return params;
}

void Url::AddParam(string_view name, string_view value) {
  StrAppend(&query, query.empty() ? "" : "&", PercentEncode(name), "=", PercentEncode(value));
}

void Url::RemoveParam(string_view name) {
  std::vector<string_view> params = absl::StrSplit(query, '&');
  std::erase_if(params, [name](string_view param) {
    return PercentDecode(NameAndValue(param).first) == name;
  });
  query = absl::StrJoin(params, "&");
}

std::string PercentEncode(string_view text) {
  if (text.empty()) return "";  // To libcurl, a length of 0 means "count it yourself".
  return CurlText(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free)
      .get();
}

std::string PercentDecode(string_view text) {
  if (text.empty()) return "";
  int size = 0;
  const CurlText decoded(
      curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size), curl_free);
  return {decoded.get(), static_cast<size_t>(size)};
}

}  // namespace pagewarden
