#include "service/reduce/field.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "service/base/times.h"
#include "service/reduce/decimal.h"

namespace pagewarden::reduce {
namespace {

constexpr size_t kMaxNameBytes = 256;

template <typename T>
std::strong_ordering Order(const T& left, const T& right) {
  if (left == right) return std::strong_ordering::equal;
  return left < right ? std::strong_ordering::less : std::strong_ordering::greater;
}

}  // namespace

absl::StatusOr<Field> Field::Parse(string_view name, string_view where) {
  if (name.size() > kMaxNameBytes) {
    return Invalid(where, StrCat("is longer than the limit of ", kMaxNameBytes, " bytes"));
  }
  if (absl::StartsWith(name, "/")) {
    if (auto path = json::ParsePointer(name)) return Field{std::string(name), *std::move(path)};
  } else if (json::Path path = absl::StrSplit(name, '.'); std::ranges::count(path, "") == 0) {
    return Field{std::string(name), std::move(path)};
  }
  return Invalid(where, StrCat("must be a dotted path such as owner.login or a JSON Pointer such "
                               "as /labels/0, not ",
                               Quoted(name)));
}

std::optional<std::strong_ordering> Compare(json::Value value, string_view text) {
  switch (value.type()) {
    case json::Type::kNumber:
      if (!json::IsNumber(text)) return std::nullopt;
      return CompareNumbers(value.raw(), text);
    case json::Type::kBool: {
      const bool wanted = absl::EqualsIgnoreCase(text, "true");
      if (!wanted && !absl::EqualsIgnoreCase(text, "false")) return std::nullopt;
      return value.is_true() <=> wanted;
    }
    case json::Type::kString: {
      const auto instant = ParseInstant(value.text());
      if (!instant) return Order(value.text(), text);
      const auto other = ParseInstant(text);
      if (!other) return std::nullopt;
      return Order(*instant, *other);
    }
    default:
      return std::nullopt;
  }
}

bool IsLaterVersion(string_view version, string_view than) {
  if (json::IsNumber(version) && json::IsNumber(than)) return CompareNumbers(version, than) > 0;
  const auto instant = ParseInstant(version);
  const auto other = ParseInstant(than);
  return instant && other && *instant > *other;
}

}  // namespace pagewarden::reduce
