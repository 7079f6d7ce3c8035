#include "tests/support/values.h"

#include "service/config/settings.h"

namespace pagewarden {

std::string MessageOf(const absl::Status& status) {
  return status.ok() ? "OK" : std::string(status.message());
}

std::string SourceYaml(const std::string& keys, const std::string& origin) {
  return StrCat("{", absl::StartsWith(keys, "url:") ? "" : "url: '" + origin + "/items', ",
                absl::StrContains(keys, " records:") ? "" : "records: /data, ", keys, "}");
}

std::shared_ptr<const source::Source> SourceFrom(const std::string& keys) {
  return Must(config::ParseSettings("sources: {items: " + SourceYaml(keys) + "}", "test.yaml"))
      .sources.at("items");
}

std::string PageJson(int first, int last, const std::string& more) {
  const std::string records = absl::StrJoin(
      Ids(first, last), ",",
      [](std::string* out, const std::string& id) { StrAppend(out, R"({"id":)", id, "}"); });
  return StrCat(R"({"data":[)", records, "]", more.empty() ? "" : ",", more, "}");
}

std::vector<std::string> Ids(int first, int last) {
  std::vector<std::string> ids;
  for (int id = first; id <= last; ++id) ids.push_back(StrCat(id));
  return ids;
}

}  // namespace pagewarden
