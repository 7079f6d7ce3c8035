#include <pugixml.hpp>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "service/formats/formats.h"

namespace pagewarden::formats {
namespace {

class Converter {
 public:
  explicit Converter(const json::Path& records) : records_(records) {}

  // `depth` steps lead to the element; `on_the_way` says that they are the first steps to the
  // records.
  void Append(const pugi::xml_node& element, size_t depth, bool on_the_way) {
    too_deep = too_deep || depth > json::kMaxDepth;
    if (too_deep) return;
    std::string text;
    std::vector<std::vector<pugi::xml_node>> groups;
    absl::flat_hash_map<string_view, size_t> group_of;
    for (const pugi::xml_node& child : element.children()) {
      if (child.type() != pugi::node_element) {
        text += child.value();
        continue;
      }
      const auto [group, is_new] = group_of.try_emplace(child.name(), groups.size());
      if (is_new) groups.emplace_back();
      groups[group->second].push_back(child);
    }
    if (groups.empty() && element.first_attribute().empty())
      return StrAppend(&json, json::Quote(text));

    json += '{';
    for (const pugi::xml_attribute& attribute : element.attributes()) {
      StrAppend(&json, json::Quote(StrCat("@", attribute.name())), ":",
                json::Quote(attribute.value()), ",");
    }
    if (!absl::StripAsciiWhitespace(text).empty())
      StrAppend(&json, R"("#text":)", json::Quote(text), ",");
    for (const auto& group : groups) {
      const bool leads_on =
          on_the_way && depth < records_.size() && records_[depth] == group[0].name();
      forks = forks || (leads_on && depth + 1 < records_.size() && group.size() > 1);
      // The records are an array even when there is only one.
      const bool is_array = group.size() > 1 || (leads_on && depth + 1 == records_.size());
      StrAppend(&json, json::Quote(group[0].name()), is_array ? ":[" : ":");
      for (const pugi::xml_node& child : group) {
        Append(child, depth + 1, leads_on);
        json += ',';
      }
      if (is_array) json.replace(json.size() - 1, 1, "],");
    }
    json.back() = '}';
  }

  std::string json;
  bool too_deep = false;
  bool forks = false;  // The way to the records leads to several places.

 private:
  const json::Path& records_;
};

bool HasOnlyARoot(const pugi::xml_document& document) {
  const pugi::xml_node root = document.document_element();
  for (const pugi::xml_node& child : document.children()) {
    const bool is_blank =
        child.type() == pugi::node_pcdata && absl::StripAsciiWhitespace(child.value()).empty();
    if (child != root && !is_blank) return false;
  }
  return !root.empty();
}

}  // namespace

// pugixml reads no DTD and expands no entity but XML's own five.
absl::StatusOr<json::Document> DecodeXml(const http::Response& response,
                                         const source::Source& source) {
  const json::Path& records = source.records;
  pugi::xml_document document;
  // As a fragment, since pugixml otherwise skips text outside the root, such as a crash's message.
  const pugi::xml_parse_result parsed =
      document.load_buffer(response.body.data(), response.body.size(),
                           pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_fragment);
  if (!parsed) return Malformed("XML", parsed.description());
  if (!HasOnlyARoot(document)) return Malformed("XML", "it is not one root element alone");
  // With optional records, any other document would pass for an empty page.
  const bool is_expected = records.empty() || records[0] == document.document_element().name();
  if ((response.status == 200 || response.status == 206) && !is_expected) {
    return Malformed("XML", "its root is not " + Quoted(records[0]));
  }
  Converter converter(records);
  converter.Append(document, 0, true);
  if (converter.too_deep)
    return Malformed("XML", StrCat("it is nested more than ", json::kMaxDepth, " deep"));
  if (converter.forks)
    return Malformed("XML", "an element on the way to the records comes more than once");
  return Converted("XML", converter.json);
}

}  // namespace pagewarden::formats
