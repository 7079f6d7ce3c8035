// Builds a Document with simdjson. Its DOM refuses integers past 64 bits and forgets where values
// lie, and its on-demand parser checks only what it visits; so this visits everything.
#include <re2/re2.h>
#include <simdjson.h>

#include "service/base/json.h"

namespace pagewarden::json {
namespace {

namespace ondemand = simdjson::ondemand;

// A node takes 48 bytes, so a page of "0,0,0" would take 24 times its size. Any one record is
// below the fixed part of the limit, so it can be parsed again by itself.
constexpr size_t kFreeValues = 2'000'000;
constexpr size_t kBytesPerValue = 8;

bool IsSpace(char letter) {
  return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

string_view Trimmed(std::string_view token) {
  while (!token.empty() && IsSpace(token.back())) token.remove_suffix(1);
  return {token.data(), token.size()};
}

// JSON allows half a surrogate pair, which a cut emoji leaves, and simdjson does not. UTF-8 has no
// form for it, so its escape stays as text.
std::string DecodeWithLoneSurrogates(string_view literal) {
  static const RE2 kEscape(
      R"((\\\\|\\u(?i:d[89ab]..)\\u(?i:d[c-f]..))|(\\)(u(?i:d[89a-f][0-9a-f]{2})))");
  std::string mended(literal);
  RE2::GlobalReplace(&mended, kEscape, R"(\1\2\2\3)");
  simdjson::dom::parser parser;
  return std::string(std::string_view(parser.parse(mended)));
}

}  // namespace

// Throws simdjson_error.
class Document::Builder {
 public:
  explicit Builder(Parts& parts)
      : parts_(parts), max_nodes_(std::max(kFreeValues, parts.text.size() / kBytesPerValue)) {}

  // `Source` is a value or, for a scalar at the root, the document.
  template <typename Source>
  void Add(Source& source, string_view key, int depth) {
    if (depth > kMaxDepth) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    const size_t index = parts_.nodes.size();
    if (index == max_nodes_) throw simdjson::simdjson_error(simdjson::CAPACITY);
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
  [[gnu::always_inline]] void ReadScalar(Source& source, Node& node) {
    end_ = node.raw.data() + node.raw.size();
    if (!node.raw.empty() && node.raw[0] == '"') {
      node.type = Type::kString;
      if (HasEscape(node.raw)) {
        std::string_view text;
        node.broken = source.get_string().get(text) != simdjson::SUCCESS;
        node.unescaped = &parts_.unescaped.emplace_back(
            node.broken ? DecodeWithLoneSurrogates(node.raw) : std::string(text));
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

  // Strings come in order and few have escapes, so one search serves many.
  bool HasEscape(string_view literal) {
    const auto start = static_cast<size_t>(literal.data() - parts_.text.data());
    if (next_escape_ < start) next_escape_ = parts_.text.find('\\', start);
    return next_escape_ < start + literal.size();
  }

  [[gnu::always_inline]] string_view KeyOf(ondemand::field& field) {
    const char* const start = field.key().raw();
    // Only a colon and spaces lie between the key's closing quote and the value.
    const char* stop = field.value().raw_json_token().data() - 1;
    while (*stop != '"') --stop;
    const string_view key(start, stop - start);
    if (!HasEscape(key)) return key;
    std::string_view text;
    if (field.unescaped_key().get(text) == simdjson::SUCCESS)
      return parts_.unescaped.emplace_back(text);
    return parts_.unescaped.emplace_back(DecodeWithLoneSurrogates({start - 1, key.size() + 2}));
  }

  Parts& parts_;
  size_t max_nodes_;
  size_t next_escape_ = 0;
  const char* end_ = nullptr;  // Just past the last byte that was accounted for.
};

std::string Minify(string_view text) {
  std::string compact(text.size() + simdjson::SIMDJSON_PADDING, '\0');
  size_t size = 0;
  if (const auto error = simdjson::minify(text.data(), text.size(), compact.data(), size))
    throw simdjson::simdjson_error(error);
  compact.resize(size);
  return compact;
}

absl::StatusOr<Document> Document::Parse(string_view text) {
  // A parser keeps several times the size of its largest text, so a large one gets its own.
  constexpr size_t kLargeText = 1'000'000;
  thread_local ondemand::parser shared;
  ondemand::parser own;
  ondemand::parser& parser = text.size() > kLargeText ? own : shared;
  auto parts = std::make_shared<Parts>();
  if (absl::StartsWith(text, "\xEF\xBB\xBF")) text.remove_prefix(3);
  parts->text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  parts->text.assign(text.data(), text.size());
  parts->nodes.reserve(parts->text.size() / 16 + 1);
  try {
    ondemand::document source =
        parser.iterate(parts->text.data(), parts->text.size(), parts->text.capacity());
    Builder builder(*parts);
    builder.Add(source, {}, 1);
    builder.RefuseTrailingText();
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::CAPACITY) {
      return absl::OutOfRangeError(
          "It is past the limit of 2 million values, or of one for every 8 bytes if that is more.");
    }
    if (error.error() != simdjson::DEPTH_ERROR) return absl::InvalidArgumentError(error.what());
    return absl::InvalidArgumentError(StrCat("It is nested more than ", kMaxDepth, " deep."));
  }
  Document document;
  document.parts_ = std::move(parts);
  return document;
}

}  // namespace pagewarden::json
