#include "service/base/trace.h"

#include <re2/re2.h>

namespace pagewarden {

std::string ReadTraceparent(string_view header) {
  if (header.empty()) return "";
  static const RE2 kForm("([0-9a-f]{2})-([0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})(-[^,]*)?");
  std::string version;
  std::string trace;
  std::string parent;
  std::string flags;
  std::string more;
  const auto is_zero = [](const std::string& id) {
    return id.find_first_not_of('0') == std::string::npos;
  };
  if (!RE2::FullMatch(std::string(header), kForm, &version, &trace, &parent, &flags, &more) ||
      version == "ff" || (version == "00" && !more.empty()) || is_zero(trace) || is_zero(parent)) {
    return "";
  }
  return StrCat("00-", trace, "-", parent, "-", flags);
}

string_view TraceIdOf(string_view traceparent) {
  return traceparent.empty() ? traceparent : traceparent.substr(3, 32);
}

}  // namespace pagewarden
