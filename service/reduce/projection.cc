#include "service/reduce/projection.h"

namespace pagewarden::reduce {
namespace {

constexpr int kMaxFields = 100;

// What `paths` select of `value`, which their first `depth` steps lead to. Empty if nothing.
std::string Select(json::Value value, const std::vector<const json::Path*>& paths, size_t depth) {
  for (const json::Path* path : paths) {
    if (path->size() == depth) return std::string(value.raw());
  }
  const bool is_array = value.is(json::Type::kArray);
  std::string out;
  size_t index = 0;
  size_t written = 0;
  for (const json::Value child : value) {
    const std::string position = is_array ? StrCat(index) : "";
    ++index;
    std::vector<const json::Path*> inner;
    for (const json::Path* path : paths) {
      if ((*path)[depth] == (is_array ? position : child.key())) inner.push_back(path);
    }
    const std::string part = inner.empty() ? "" : Select(child, inner, depth + 1);
    if (part.empty()) continue;
    while (is_array && ++written < index) out += "null,";
    StrAppend(&out, is_array ? "" : json::Quote(child.key()) + ":", part, ",");
  }
  if (out.empty()) return out;
  out.back() = is_array ? ']' : '}';
  return (is_array ? "[" : "{") + out;
}

}  // namespace

absl::StatusOr<Projection> Projection::Compile(
    const google::protobuf::RepeatedPtrField<std::string>& names) {
  if (names.size() > kMaxFields) {
    return Invalid("query.fields", StrCat("is past the limit of ", kMaxFields, " fields"));
  }
  Projection projection;
  for (int i = 0; i < names.size(); ++i) {
    ASSIGN_OR_RETURN(Field field, Field::Parse(names[i], StrCat("query.fields[", i, "]")));
    projection.fields_.push_back(std::move(field));
  }
  return projection;
}

std::string Projection::Apply(json::Value record) const {
  std::vector<const json::Path*> paths;
  paths.reserve(fields_.size());
  for (const Field& field : fields_) paths.push_back(&field.path);
  const std::string selected = Select(record, paths, 0);
  return selected.empty() ? "{}" : selected;
}

}  // namespace pagewarden::reduce
