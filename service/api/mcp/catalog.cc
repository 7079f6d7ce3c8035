#include "service/api/mcp/catalog.h"

#include "service/base/json_draft.h"
#include "service/base/json_object.h"
#include "service/io/embedded.h"

namespace pagewarden::api::mcp {
namespace {

json::Value Catalog() {
  static const json::Document catalog =
      json::Document::Parse(std::string(io::EmbeddedFiles().at("api/mcp/tools.json"))).value();
  return catalog.root();
}

std::string Listed(json::Value tool) {
  json::Object properties;
  for (const json::Value property : tool["properties"]) {
    const json::Value schema =
        property.is(json::Type::kString) ? Catalog()["shared"][property.text()] : property;
    properties.Raw(property.key(), json::Draft(schema).Text());
  }
  return json::Object()
      .Raw("name", tool["name"].raw())
      .Raw("description", tool["description"].raw())
      .Nested("inputSchema", json::Object()
                                 .Text("type", "object")
                                 .Nested("properties", properties)
                                 .Raw("required", tool["required"].raw()))
      .Nested("annotations", json::Object().Bool("readOnlyHint", true))
      .Done();
}

}  // namespace

string_view Instructions() { return Catalog()["instructions"].text(); }

const std::string& ToolList() {
  static const std::string list = [] {
    std::vector<std::string> tools;
    for (const json::Value tool : Catalog()["tools"]) tools.push_back(Listed(tool));
    return json::ArrayOf(tools);
  }();
  return list;
}

json::Value FindTool(string_view name) {
  for (const json::Value tool : Catalog()["tools"]) {
    if (tool["name"].text() == name) return tool;
  }
  return {};
}

}  // namespace pagewarden::api::mcp
