#include "service/draft/import.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "service/draft/conventions.h"

namespace pagewarden::draft {
namespace {

using Field = OpenApi::Field;
using Param = OpenApi::Param;
using Members = std::vector<std::pair<std::string, std::string>>;

absl::Status Skip(const std::string& why) { return absl::NotFoundError(why); }

std::string PointerTo(const Field* field) {
  return field != nullptr ? Scalar(json::FormatPointer(field->path)) : "";
}

// The first sentence, as YAML; empty if there is none.
std::string Summary(json::Value text) {
  if (!text.is(json::Type::kString)) return "";
  const string_view whole = absl::StripAsciiWhitespace(text.text());
  std::string line = absl::StrReplaceAll(whole.substr(0, whole.find("\n\n")), {{"\n", " "}});
  absl::RemoveExtraAsciiWhitespace(&line);
  return line.empty() ? "" : Scalar(Printable(line.substr(0, line.find(". ")), 200));
}

// Drafts one GET operation.
class Operation {
 public:
  Operation(const OpenApi& api, json::Value path_item, json::Value operation)
      : api_(api),
        operation_(operation),
        response_(api.SuccessOf(operation)),
        schema_(api.SchemaOf(response_)),
        fields_(api.FieldsOf(schema_)),
        params_(api.ParamsOf(path_item, operation)) {}

  absl::Status WriteTo(Draft& draft, std::string url, const Access& access) {
    if (!schema_.exists()) return Skip("it describes no JSON response, or one in another file");
    const bool is_array = api_.TypeOf(schema_) == "array";
    const Field* array = is_array ? nullptr : RecordsField();
    if (!is_array && array == nullptr) return Skip("its response is not a list");
    Members pagination = Pagination();
    const bool pages = !pagination.empty();
    if (!pages && !is_array && !RankAs(Part::kRecords, array->name()))
      return Skip("its response holds an array, but nothing says that it is a list");
    ASSIGN_OR_RETURN(const std::string id, IdOf(api_.ItemsOf(is_array ? schema_ : array->schema)));
    ASSIGN_OR_RETURN(const std::string params, Params(url));

    const std::string description =
        Summary(operation_["summary"].exists() ? operation_["summary"] : operation_["description"]);
    if (!description.empty()) draft.Set("description", description);
    draft.Set("url", Scalar(url));
    access.WriteTo(draft);
    if (!params.empty()) draft.Set("params", params);
    draft.Set("records", is_array ? Scalar("") : PointerTo(array));
    draft.Set("id", id);
    if (!pages) {
      // With no page_size any page may be a full one, so this never claims to have seen all.
      draft.Set(
          "pagination", "{style: link}",
          "The document does not say how this list pages. A Link header is followed if one comes.");
      return absl::OkStatus();
    }
    if (const Param* size = ParamFor(Part::kSizeParam)) draft.Set("page_size", PageSize(*size));
    pagination.emplace_back("total", Total());
    draft.Set("pagination", FlowMap(pagination), unsure_);
    return absl::OkStatus();
  }

 private:
  const Param* ParamFor(Part part) const {
    return Likeliest(part, params_, [this, part](const Param& param) {
      // `start` and `since` are as often dates as positions.
      const bool counts =
          part == Part::kOffsetParam || part == Part::kPageParam || part == Part::kSizeParam;
      const bool fits = !counts || api_.TypeOf(param.schema) == "integer" ||
                        api_.TypeOf(param.schema) == "number";
      return param.in() == "query" && fits && (part != Part::kKeyParam || param.name != "since")
                 ? string_view(param.name)
                 : "";
    });
  }

  const Field* FieldFor(Part part, std::initializer_list<string_view> types) const {
    return Likeliest(part, fields_, [&](const Field& field) {
      return RankAs(part, field.name()) && std::ranges::count(types, api_.TypeOf(field.schema)) > 0
                 ? field.name()
                 : "";
    });
  }

  const Field* RecordsField() const {
    std::vector<const Field*> arrays;
    for (const Field& field : fields_) {
      if (field.path.size() == 1 && api_.TypeOf(field.schema) == "array") arrays.push_back(&field);
    }
    if (const auto* named =
            Likeliest(Part::kRecords, arrays, [](const Field* field) { return field->name(); }))
      return *named;
    if (arrays.size() == 1) return arrays[0];
    const Field* nested = FieldFor(Part::kRecords, {"array"});
    return nested != nullptr && nested->path.size() == 2 && !Pagination().empty() ? nested
                                                                                  : nullptr;
  }

  absl::StatusOr<std::string> IdOf(json::Value record) const {
    const std::string type = api_.TypeOf(record);
    if (type == "string" || type == "integer" || type == "number") return Scalar("");
    const std::vector<Field> fields = api_.FieldsOf(record);
    const Field* id = Likeliest(Part::kId, fields, [this](const Field& field) {
      if (!RankAs(Part::kId, field.name()) || field.path.size() > 2 ||
          (field.path.size() == 2 && field.path[0] != "metadata"))
        return string_view();
      const std::string kind = api_.TypeOf(field.schema);
      return kind == "string" || kind == "integer" || kind == "number" ? field.name() : "";
    });
    if (id == nullptr) return Skip("its records have no field that looks like an id");
    return PointerTo(id);
  }

  bool HasHeader(string_view name) const {
    for (const json::Value header : response_["headers"]) {
      if (absl::EqualsIgnoreCase(header.key(), name)) return true;
    }
    return false;
  }

  // Empty if the document does not say.
  Members Pagination() const {
    const Field* next = FieldFor(Part::kNext, {"string"});
    const Param* token = ParamFor(Part::kTokenParam);
    const std::string more = PointerTo(FieldFor(Part::kHasMore, {"boolean"}));
    const bool next_is_url =
        next != nullptr && (absl::StartsWith(next->schema["format"].text(), "ur") ||
                            token == nullptr || absl::EndsWithIgnoreCase(next->name(), "url") ||
                            absl::EndsWithIgnoreCase(next->name(), "link"));
    if (next != nullptr && !next_is_url) {
      return {{"style", "cursor"},
              {"next", PointerTo(next)},
              {"to", Scalar(token->name)},
              {"has_more", more},
              {"empty_pages", "continue"}};
    }
    if (HasHeader("Link")) return {{"style", "link"}};
    const Param* key = ParamFor(Part::kKeyParam);
    if (key != nullptr && !more.empty())
      return {{"style", "keyset"}, {"key", "/id"}, {"to", Scalar(key->name)}, {"has_more", more}};
    for (const auto& [part, style, usual] :
         {std::tuple(Part::kOffsetParam, "offset", 0), std::tuple(Part::kPageParam, "page", 1)}) {
      const Param* count = ParamFor(part);
      if (count == nullptr) continue;
      const json::Value stated =
          count->schema["default"].exists() ? count->schema["default"] : count->schema["minimum"];
      const bool known = stated.raw() == "0" || stated.raw() == "1";
      unsure_ = known ? ""
                      : StrCat("Check that ", count->name, " counts from ", usual,
                               "; the document's schema does not say.");
      return {{"style", style},
              {"to", Scalar(count->name)},
              {"start", known && stated.raw() != StrCat(usual) ? std::string(stated.raw()) : ""},
              {"has_more", more}};
    }
    const bool may_be_url = next != nullptr &&
                            !absl::StrContains(absl::AsciiStrToLower(next->name()), "token") &&
                            !absl::StrContains(absl::AsciiStrToLower(next->name()), "cursor") &&
                            absl::StrContains(absl::AsciiStrToLower(next->name()), "next");
    if (may_be_url) return {{"style", "url"}, {"next", PointerTo(next)}, {"has_more", more}};
    return {};
  }

  std::string Total() const {
    for (const char* header : {"X-Total-Count", "X-Total"}) {
      if (HasHeader(header)) return Scalar(StrCat("header:", header));
    }
    return PointerTo(FieldFor(Part::kTotal, {"integer"}));
  }

  // With no stated maximum, a size that servers seldom cap: a capped page would look like a last
  // one.
  static std::string PageSize(const Param& size) {
    int most = 0;
    const bool stated =
        absl::SimpleAtoi(size.schema["maximum"].text(), &most) && most > 0 && most <= 1'000'000;
    return FlowMap({{"to", Scalar(size.name)},
                    {"default", StrCat(stated ? std::min(most, 100) : 50)},
                    {"max", stated ? StrCat(most) : ""}});
  }

  Members Constraints(const Param& param) const {
    const std::string type = api_.TypeOf(param.schema);
    const bool is_list = type == "array" && param.in() != "path";
    std::vector<std::string> choices;
    for (const json::Value choice : (is_list ? api_.ItemsOf(param.schema) : param.schema)["enum"]) {
      if (choice.exists() && !choice.is_container()) choices.push_back(Scalar(choice.text()));
    }
    // Swagger joins a list by default, and OpenAPI 3 repeats the parameter.
    const json::Value definition = param.definition;
    const string_view joining =
        definition["schema"].exists()
            ? (definition["explode"].raw() == "false" ? definition["style"].text() : "multi")
            : definition["collectionFormat"].text();
    const char* separator = absl::StartsWith(joining, "pipe")                 ? "|"
                            : joining == "ssv" || joining == "spaceDelimited" ? " "
                                                                              : ",";
    return {{"type", is_list                                                      ? "list"
                     : type == "integer" || type == "number" || type == "boolean" ? type
                                                                                  : ""},
            {"separator", is_list && joining != "multi" ? Scalar(separator) : ""},
            {"one_of", choices.empty() ? "" : StrCat("[", absl::StrJoin(choices, ", "), "]")}};
  }

  // The lines of `params`. Rewrites the URL's placeholders to the names that they get.
  absl::StatusOr<std::string> Params(std::string& url) const {
    std::string lines;
    std::set<std::string> names;
    for (const Param& param : params_) {
      const bool required = param.definition["required"].is_true() || param.in() == "path";
      const bool in_query = param.in() == "query";
      // A watch never ends, and an endpoint's own credential is no parameter.
      const bool pages = &param == ParamFor(Part::kKeyParam) || IsPagingParam(param.name) ||
                         param.name == "ending_before";
      if (in_query && (pages || param.name == "watch" || (!required && LooksSecret(param.name))))
        continue;
      if (!in_query && param.in() != "path" && !(required && param.in() == "header")) {
        if (required) return Skip("it needs a body or a cookie");
        continue;
      }
      // As a `to`, such a name would be read as a header or a part of the body.
      if (in_query && (param.name[0] == '/' || absl::StartsWithIgnoreCase(param.name, "header:"))) {
        if (required) return Skip("the name of a required parameter cannot be written as a place");
        continue;
      }
      const bool is_plain =
          !param.name.empty() && absl::ascii_isalnum(param.name[0]) &&
          std::ranges::all_of(param.name, [](char letter) {
            return absl::ascii_isalnum(letter) || absl::StrContains("_.-", letter);
          });
      std::string name = is_plain ? param.name : NameFrom(param.name);
      while (!names.insert(name).second) name += "_";
      if (param.in() == "path")
        url = absl::StrReplaceAll(url, {{"{" + param.name + "}", "{" + name + "}"}});

      Members members = Constraints(param);
      members.emplace_back("to", param.in() == "header"           ? Scalar("header:" + param.name)
                                 : in_query && name != param.name ? Scalar(param.name)
                                                                  : "");
      members.emplace_back("required", required ? "true" : "");
      members.emplace_back("description", Summary(param.definition["description"]));
      StrAppend(&lines, "\n", Scalar(name), ": ", FlowMap(members));
    }
    return lines;
  }

  const OpenApi& api_;
  json::Value operation_;
  json::Value response_;
  json::Value schema_;
  std::vector<Field> fields_;
  std::vector<Param> params_;
  mutable std::string unsure_;
};

}  // namespace

Imported Import(const OpenApi& api, const std::string& base_url, const Access& access) {
  Imported imported;
  std::map<std::string, int> uses;
  for (const json::Value entry : api.paths()) {
    const json::Value path_item = api.Resolve(entry);
    const json::Value get = path_item["get"];
    if (!get.is(json::Type::kObject)) continue;
    const std::string stem =
        NameFrom(get["operationId"].exists() ? get["operationId"].text() : entry.key());
    std::string name = stem;
    while (uses.contains(name)) name = StrCat(stem, "_", ++uses[stem]);

    Draft draft(name);
    absl::Status status =
        absl::StartsWith(entry.key(), "/")
            ? Operation(api, path_item, get).WriteTo(draft, StrCat(base_url, entry.key()), access)
            : Skip("its path does not start with a slash");
    if (status.ok()) status = draft.Load().status();
    if (status.ok()) {
      uses[name] = 1;
      imported.drafts.push_back(std::move(draft));
    } else {
      imported.skipped.push_back(StrCat("GET ", entry.key(), ": ", status.message()));
    }
  }
  return imported;
}

}  // namespace pagewarden::draft
