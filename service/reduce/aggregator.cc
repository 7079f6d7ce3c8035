#include "service/reduce/aggregator.h"

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "service/base/json_draft.h"
#include "service/base/times.h"
#include "service/reduce/decimal.h"

namespace pagewarden::reduce {
namespace {

// For a group's name, and for a least or greatest value.
constexpr size_t kMaxStoredBytes = 256;

// Equal for values that a condition would call equal.
std::string IdentityOf(json::Value value) {
  if (value.is(json::Type::kNumber)) return "n" + NumberKey(value.raw());
  if (!value.is(json::Type::kString)) return "j" + json::Draft(value).Text();
  const auto instant = ParseInstant(value.text());
  return instant ? "t" + absl::FormatTime(*instant, absl::UTCTimeZone())
                 : StrCat("s", value.text());
}

// False if the value cannot be ordered against the extreme so far.
bool KeepExtreme(json::Value value, bool greatest, std::string& extreme) {
  if (value.is_container() || value.raw().size() > kMaxStoredBytes) return false;
  if (!extreme.empty()) {
    const auto document = json::Document::Parse(extreme);
    if (!document.ok()) return false;
    const json::Value held = document->root();
    const auto order = Compare(value, held.text());
    if (held.type() != value.type() || !order || !Compare(held, value.text())) return false;
    if (greatest ? *order <= 0 : *order >= 0) return true;
  }
  extreme = std::string(value.raw());
  return true;
}

std::string ValueOf(v1::AggregateFunction function, const stored::v1::Accumulator& total) {
  switch (function) {
    case v1::AGGREGATE_FUNCTION_SUM:
      return total.count() == 0 ? "0" : total.value();
    case v1::AGGREGATE_FUNCTION_MIN:
    case v1::AGGREGATE_FUNCTION_MAX:
      return total.count() == 0 ? "null" : total.value();
    case v1::AGGREGATE_FUNCTION_MEAN:
      return total.count() == 0 ? "null" : DivideNumber(total.value(), total.count());
    default:
      return StrCat(total.count());
  }
}

}  // namespace

absl::StatusOr<Aggregator> Aggregator::Compile(const v1::Aggregate& aggregate,
                                               const std::string& where, int64_t max_bytes) {
  Aggregator aggregator;
  aggregator.max_bytes_ = max_bytes;
  aggregator.function_ = aggregate.function();
  if (aggregate.function() == 0 || !v1::AggregateFunction_IsValid(aggregate.function())) {
    return Invalid(where + ".function", "must be COUNT, SUM, MIN, MAX, MEAN or COUNT_DISTINCT");
  }
  if (aggregate.function() != v1::AGGREGATE_FUNCTION_COUNT || !aggregate.field().empty()) {
    ASSIGN_OR_RETURN(aggregator.field_, Field::Parse(aggregate.field(), where + ".field"));
  }
  if (!aggregate.group_by().empty()) {
    ASSIGN_OR_RETURN(aggregator.group_by_, Field::Parse(aggregate.group_by(), where + ".group_by"));
  }
  return aggregator;
}

std::vector<Field> Aggregator::fields() const {
  std::vector<Field> fields;
  if (field_) fields.push_back(*field_);
  if (group_by_) fields.push_back(*group_by_);
  return fields;
}

void Aggregator::Add(json::Value record, stored::v1::AggregateTally& tally,
                     FirstSight first_sight) const {
  std::string group;
  if (group_by_) {
    const json::Value value = record.At(group_by_->path);
    group = value.is_container() ? json::Draft(value).Text() : std::string(value.text());
    if (value.missing()) group = "null";
  }
  auto& groups = *tally.mutable_groups();
  const bool is_new = !groups.contains(group);
  bool counted = group.size() <= kMaxStoredBytes && (!is_new || groups.size() < kMaxGroups) &&
                 tally.bytes() < max_bytes_;
  if (counted) {
    stored::v1::Accumulator& so_far = groups[group];
    const int64_t before = std::ssize(so_far.value()) - (is_new ? std::ssize(group) : 0);
    counted = Accumulate(field_ ? record.At(field_->path) : record, group, so_far, first_sight);
    tally.set_bytes(tally.bytes() + std::ssize(so_far.value()) - before);
  }
  if (!counted) tally.set_left_out(tally.left_out() + 1);
}

// False if the value is of a type that the function cannot use. As in SQL, null is just skipped.
bool Aggregator::Accumulate(json::Value value, string_view group, stored::v1::Accumulator& so_far,
                            FirstSight first_sight) const {
  if (!value.exists()) return true;
  switch (function_) {
    case v1::AGGREGATE_FUNCTION_SUM:
    case v1::AGGREGATE_FUNCTION_MEAN:
      if (!value.is(json::Type::kNumber) || !IsSummable(value.raw())) return false;
      so_far.set_value(AddNumbers(so_far.count() == 0 ? "0" : so_far.value(), value.raw()));
      break;
    case v1::AGGREGATE_FUNCTION_MIN:
    case v1::AGGREGATE_FUNCTION_MAX:
      if (!KeepExtreme(value, function_ == v1::AGGREGATE_FUNCTION_MAX, *so_far.mutable_value())) {
        return false;
      }
      break;
    case v1::AGGREGATE_FUNCTION_COUNT_DISTINCT:
      if (!first_sight(StrCat(group.size(), ":", group, IdentityOf(value)))) return true;
      break;
    default:
      break;
  }
  so_far.set_count(so_far.count() + 1);
  return true;
}

v1::AggregateResult ResultOf(const v1::Aggregate& aggregate,
                             const stored::v1::AggregateTally& tally) {
  v1::AggregateResult result;
  *result.mutable_aggregate() = aggregate;
  result.set_records_left_out(tally.left_out());
  if (aggregate.group_by().empty()) {
    const auto only = tally.groups().find("");
    result.set_value(ValueOf(aggregate.function(), only == tally.groups().end()
                                                       ? stored::v1::Accumulator()
                                                       : only->second));
    return result;
  }
  for (const auto& [group, total] : tally.groups()) {
    (*result.mutable_groups())[group] = ValueOf(aggregate.function(), total);
  }
  return result;
}

std::string Describe(const v1::Aggregate& aggregate) {
  std::string text = absl::AsciiStrToLower(
      absl::StripPrefix(v1::AggregateFunction_Name(aggregate.function()), "AGGREGATE_FUNCTION_"));
  if (!aggregate.field().empty()) StrAppend(&text, " of ", Printable(aggregate.field()));
  if (!aggregate.group_by().empty()) StrAppend(&text, " by ", Printable(aggregate.group_by()));
  return text;
}

}  // namespace pagewarden::reduce
