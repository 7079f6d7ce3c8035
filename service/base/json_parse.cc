// Builds a Document with simdjson. Its DOM refuses integers past 64 bits and forgets where values
// lie, and its on-demand parser checks only what it visits; so this visits everything.
#include <simdjson.h>

#include <cstring>

#include "service/base/json.h"

namespace pagewarden::json {
namespace {

namespace ondemand = simdjson::ondemand;

bool IsSpace(char letter) {
  return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

string_view Trimmed(std::string_view token) {
  while (!token.empty() && IsSpace(token.back())) token.remove_suffix(1);
  return {token.data(), token.size()};
}

}  // namespace

// Throws simdjson_error.
class Document::Builder {
 public:
  explicit Builder(Parts& parts) : parts_(parts) {}

  // `Source` is a value or, for a scalar at the root, the document.
  template <typename Source>
  void Add(Source& source, string_view key, int depth) {
    if (depth > kMaxDepth) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    const size_t index = parts_.nodes.size();
    const string_view token = Trimmed(std::string_view(source.raw_json_token()));
    parts_.nodes.push_back({.raw = token, .key = key});
    const char lead = token.empty() ? '\0' : token[0];
    if (lead != '{' && lead != '[') return ReadScalar(source, parts_.nodes.back());

    end_ = token.data() + 1;
    if (lead == '{') {
      for (ondemand::field field : source.get_object()) {
        const string_view name = KeyOf(field);
        Add(field.value(), name, depth + 1);
      }
    } else {
      for (ondemand::value element : source.get_array()) Add(element, {}, depth + 1);
    }
    while (IsSpace(*end_)) ++end_;
    if (*end_++ != (lead == '{' ? '}' : ']')) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    Node& node = parts_.nodes[index];
    node.type = lead == '{' ? Type::kObject : Type::kArray;
    node.raw = string_view(token.data(), end_ - token.data());
    node.span = static_cast<uint32_t>(parts_.nodes.size() - index);
  }

  void RefuseTrailingText() {
    while (IsSpace(*end_)) ++end_;
    if (end_ != parts_.text.data() + parts_.text.size()) {
      throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    }
  }

 private:
  template <typename Source>
  void ReadScalar(Source& source, Node& node) {
    end_ = node.raw.data() + node.raw.size();
    if (absl::StartsWith(node.raw, "\"")) {
      node.type = Type::kString;
      if (std::memchr(node.raw.data(), '\\', node.raw.size()) != nullptr) {
        node.unescaped = &parts_.unescaped.emplace_back(std::string_view(source.get_string()));
      } else {
        source.get_raw_json_string().value();
      }
    } else if (IsNumber(node.raw)) {
      node.type = Type::kNumber;
    } else if (node.raw == "true" || node.raw == "false") {
      node.type = Type::kBool;
    } else if (node.raw == "null") {
      node.type = Type::kNull;
    } else {
      throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    }
  }

  string_view KeyOf(ondemand::field& field) {
    const char* const start = field.key().raw();
    const char* stop = start;
    while (*stop != '"' && *stop != '\\') ++stop;
    if (*stop == '"') return {start, static_cast<size_t>(stop - start)};
    return parts_.unescaped.emplace_back(std::string_view(field.unescaped_key()));
  }

  Parts& parts_;
  const char* end_ = nullptr;  // Just past the last byte that was accounted for.
};

absl::StatusOr<Document> Document::Parse(string_view text) {
  thread_local ondemand::parser parser;
  auto parts = std::make_shared<Parts>();
  if (absl::StartsWith(text, "\xEF\xBB\xBF")) text.remove_prefix(3);
  parts->text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  parts->text.assign(text.data(), text.size());
  parts->nodes.reserve(parts->text.size() / 20 + 1);
  try {
    ondemand::document source =
        parser.iterate(parts->text.data(), parts->text.size(), parts->text.capacity());
    Builder builder(*parts);
    builder.Add(source, {}, 1);
    builder.RefuseTrailingText();
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() != simdjson::DEPTH_ERROR) return absl::InvalidArgumentError(error.what());
    return absl::InvalidArgumentError(StrCat("It is nested more than ", kMaxDepth, " deep."));
  }
  Document document;
  document.parts_ = std::move(parts);
  return document;
}

}  // namespace pagewarden::json
