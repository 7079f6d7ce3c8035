#include "service/config/node.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "service/base/json.h"
#include "service/base/units.h"

namespace pagewarden::config {

void Node::Fail(string_view problem) const {
  throw ConfigError(
      StrCat(Printable(file), ":", line, ": ", Printable(path), path.empty() ? "" : ": ", problem));
}

const Node* Node::Find(string_view name) const {
  const auto found = std::ranges::find(children, name, &Node::key);
  return is_map() && found != children.end() ? &*found : nullptr;
}

const std::string& Node::Text() const {
  if (kind == Kind::kNull) Fail(R"(needs a value; empty text is written "")");
  if (kind != Kind::kScalar) Fail("must be a single value, not a list or a map");
  return scalar;
}

const std::vector<Node>& Node::Members() const {
  if (!is_map()) Fail("must be a map of keys and values");
  return children;
}

std::vector<const Node*> Node::Items() const {
  if (kind == Kind::kNull) Fail("needs a value; an empty list is written []");
  if (kind != Kind::kList) return {this};
  std::vector<const Node*> items;
  items.reserve(children.size());
  for (const Node& child : children) items.push_back(&child);
  return items;
}

std::vector<std::string> Node::Texts() const {
  std::vector<std::string> texts;
  for (const Node* item : Items()) texts.push_back(item->Text());
  return texts;
}

bool Node::Bool() const { return OneOf({"false", "true"}) == 1; }

int64_t Node::Integer(int64_t least, int64_t most) const {
  int64_t value = 0;
  if (!absl::SimpleAtoi(Text(), &value) || value < least || value > most) {
    Fail(StrCat("must be a whole number from ", least, " to ", most, ", not ", Quoted(scalar)));
  }
  return value;
}

double Node::Number() const {
  double value = 0;
  if (!absl::SimpleAtod(Text(), &value) || !std::isfinite(value) || value < 0) {
    Fail("must be a number that is not negative, not " + Quoted(scalar));
  }
  return value;
}

int64_t Node::Bytes() const {
  const auto bytes = ParseBytes(Text());
  if (!bytes) Fail("must be a positive size such as 500KB or 8MB, not " + Quoted(scalar));
  return *bytes;
}

absl::Duration Node::Span() const {
  const auto span = ParseSpan(Text());
  if (!span) {
    Fail("must be a duration from 1ms to ten years, such as 250ms, 30s, 5m, 1h or 30d, not " +
         Quoted(scalar));
  }
  return *span;
}

size_t Node::OneOf(const std::vector<std::string>& choices) const {
  for (size_t i = 0; i < choices.size(); ++i) {
    if (absl::EqualsIgnoreCase(Text(), choices[i])) return i;
  }
  Fail(StrCat("must be one of ", absl::StrJoin(choices, ", "), ", not ", Quoted(scalar),
              "; did you mean ", Quoted(Nearest(scalar, choices)), "?"));
}

std::string Node::Json(bool sorted) const {
  if (kind == Kind::kNull) return "null";
  if (kind == Kind::kScalar) {
    std::string lower = absl::AsciiStrToLower(scalar);
    const bool bare = !quoted && (lower == "true" || lower == "false" || json::IsNumber(scalar));
    return bare ? lower : json::Quote(scalar);
  }
  std::vector<std::string> parts;
  parts.reserve(children.size());
  for (const Node& child : children) {
    parts.push_back((is_map() ? json::Quote(child.key) + ":" : "") + child.Json(sorted));
  }
  if (sorted && is_map()) std::ranges::sort(parts);
  return StrCat(is_map() ? "{" : "[", absl::StrJoin(parts, ","), is_map() ? "}" : "]");
}

Section::Section(const Node& node, const std::vector<std::string>& keys) : node_(node) {
  for (const Node& member : node.Members()) {
    if (std::ranges::count(keys, member.key) > 0) continue;
    member.Fail("unknown key; did you mean " + Quoted(Nearest(member.key, keys)) + "?");
  }
}

const Node& Section::operator[](string_view key) const {
  const Node* member = Find(key);
  if (member == nullptr) node_.Fail("needs the key " + Quoted(key));
  return *member;
}

void Section::Read(string_view key, std::string& target) const {
  if (const Node* member = Find(key)) target = member->Text();
}

void Section::Read(string_view key, bool& target) const {
  if (const Node* member = Find(key)) target = member->Bool();
}

void Section::Read(string_view key, absl::Duration& target) const {
  if (const Node* member = Find(key)) target = member->Span();
}

}  // namespace pagewarden::config
