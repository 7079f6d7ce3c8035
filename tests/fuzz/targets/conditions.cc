// Lines of conditions and field names, and then records to try them on.
#include "service/cli/conditions.h"

#include "service/cli/requests.h"
#include "service/reduce/reduction.h"
#include "tests/fuzz/targets.h"

namespace pagewarden::fuzz {
namespace {

v1::Query QueryOf(const std::string& lines) {
  v1::Query query;
  for (const string_view line : absl::StrSplit(lines, '\n')) {
    if (const auto path = json::ParsePointer(line))
      Require(json::FormatPointer(*path) == line, "a pointer does not read back");
    if (auto condition = cli::ParseCondition(line); condition.ok()) {
      *query.add_where() = *std::move(condition);
      continue;
    }
    query.add_fields(std::string(line));
    for (int function = 1; function <= v1::AggregateFunction_MAX && query.fields_size() == 1;
         ++function) {
      v1::Aggregate& aggregate = *query.add_aggregates();
      aggregate.set_function(static_cast<v1::AggregateFunction>(function));
      aggregate.set_field(std::string(line));
      if (function % 3 == 0) aggregate.set_group_by("group");
    }
  }
  return query;
}

}  // namespace

void Conditions(const std::string& input) {
  const auto parts = PartsOf(input);
  if (!IsUtf8(parts[0])) return;  // Protobuf refuses it first.
  const v1::Query query = QueryOf(parts[0]);
  const auto reduction = reduce::Reduction::Compile(query);
  if (!reduction.ok()) return;
  const auto projection = reduce::Projection::Compile(query.fields()).value();

  stored::v1::Tally tally;
  reduce::ChangedGroups changed;
  for (size_t i = 1; i < parts.size(); ++i) {
    const auto record = json::Document::Parse(parts[i]);
    if (!record.ok()) continue;
    const auto verdict =
        reduction->Inspect({record->root()}, tally, changed, [](string_view) { return true; });
    Require(verdict.kept != reduction->RulesOut(
                                {record->root()}, [](const reduce::Field&) { return true; }, tally),
            "a scan and a version check disagree");
    Require(projection.empty() || json::Document::Parse(projection.Apply({record->root()})).ok(),
            "a projection is not JSON");
  }
  for (int i = 0; i < tally.aggregates_size(); ++i) {
    const v1::AggregateResult result = reduce::ResultOf(query.aggregates(i), tally.aggregates(i));
    Require(result.value().empty() || json::Document::Parse(result.value()).ok(),
            "an aggregate is not JSON");
  }
}

}  // namespace pagewarden::fuzz
