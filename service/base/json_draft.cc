#include "service/base/json_draft.h"

#include "absl/strings/numbers.h"

namespace pagewarden::json {

Draft::Draft(Value value) : key_(value.key()), is_array_(value.is(Type::kArray)) {
  if (!value.is_container()) leaf_ = std::string(value.raw());
  for (const Value child : value) children_.emplace_back(child);
}

void Draft::Set(const Path& path, string_view raw) {
  Draft* draft = this;
  for (const std::string& step : path) draft = &draft->Child(step);
  draft->children_.clear();
  draft->leaf_ = std::string(raw);
}

Draft& Draft::Child(const std::string& step) {
  leaf_.clear();
  if (is_array_) {
    size_t index = 0;
    if (absl::SimpleAtoi(step, &index) && index < children_.size()) return children_[index];
  } else {
    for (Draft& child : children_) {
      if (child.key_ == step) return child;
    }
  }
  children_.emplace_back().key_ = step;
  return children_.back();
}

std::string Draft::Text() const {
  std::string text;
  AppendTo(text);
  return text;
}

void Draft::AppendTo(std::string& out) const {
  if (!leaf_.empty()) {
    out += leaf_;
    return;
  }
  out += is_array_ ? '[' : '{';
  for (const Draft& child : children_) {
    if (&child != children_.data()) out += ',';
    if (!is_array_) StrAppend(&out, Quote(child.key_), ":");
    child.AppendTo(out);
  }
  out += is_array_ ? ']' : '}';
}

}  // namespace pagewarden::json
