#include "service/cli/requests.h"

#include "absl/strings/str_split.h"
#include "service/base/json.h"
#include "service/base/proto_json.h"
#include "service/base/times.h"
#include "service/base/units.h"
#include "service/cli/conditions.h"
#include "service/cli/output.h"
#include "service/scan/state/budget.h"

namespace pagewarden::cli {
namespace {

absl::Status Misuse(string_view flag, string_view problem, string_view text) {
  return absl::InvalidArgumentError(StrCat(flag, " must be ", problem, ", not ", Quoted(text)));
}

absl::StatusOr<v1::Aggregate> ParseAggregate(const std::string& text) {
  std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits(':', 2));
  parts.resize(3);
  ASSIGN_OR_RETURN(const int function,
                   EnumOf("--aggregate's function", parts[0], *v1::AggregateFunction_descriptor()));
  v1::Aggregate aggregate;
  aggregate.set_function(static_cast<v1::AggregateFunction>(function));
  aggregate.set_field(parts[1]);
  aggregate.set_group_by(parts[2]);
  return aggregate;
}

// The same name again adds to its values.
absl::Status AddEach(string_view text, v1::Query& query) {
  const std::pair<std::string, string_view> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
  const auto misuse = [text] {
    return Misuse("--each", R"(like repo=api,web or repo='["a,b", "c"]')", text);
  };
  if (parts.second.empty()) return misuse();
  v1::Values& each = (*query.mutable_each())[parts.first];
  if (parts.second[0] != '[') {
    for (const string_view value : absl::StrSplit(parts.second, ','))
      each.add_values(Unquoted(value));
    return absl::OkStatus();
  }
  const auto array = json::Document::Parse(parts.second);
  if (!array.ok()) return misuse();
  for (const json::Value value : array->root()) {
    if (!value.exists()) return misuse();
    each.add_values(std::string(value.text()));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Condition> ConditionOf(const std::string& text) {
  ASSIGN_OR_RETURN(v1::Condition condition, ParseCondition(text));
  PrintToError(DoubtAbout(text, condition));
  return condition;
}

}  // namespace

absl::StatusOr<scan::Params> ParamsOf(const std::vector<std::string>& texts) {
  scan::Params params;
  for (const std::string& param : texts) {
    const size_t equals = param.find('=');
    if (equals == std::string::npos) return Misuse("a parameter", "name=value", param);
    if (!params.insert({param.substr(0, equals), param.substr(equals + 1)}).second) {
      return absl::InvalidArgumentError(
          StrCat("the parameter ", Quoted(param.substr(0, equals)),
                 " is given twice; a list is written as a JSON array"));
    }
  }
  return params;
}

absl::StatusOr<v1::Query> QueryOf(const QueryArguments& arguments) {
  v1::Query query;
  query.set_source(arguments.source);
  ASSIGN_OR_RETURN(*query.mutable_params(), ParamsOf(arguments.params));
  for (const std::string& name : arguments.across) query.add_across(Unquoted(name));
  for (const std::string& name : arguments.with) query.add_with(Unquoted(name));
  for (const std::string& text : arguments.each) RETURN_IF_ERROR(AddEach(text, query));
  query.set_page_size(arguments.page_size);
  for (const std::string& text : arguments.where) {
    ASSIGN_OR_RETURN(*query.add_where(), ConditionOf(text));
  }
  for (const std::string& text : arguments.stop_when) {
    ASSIGN_OR_RETURN(*query.add_stop_when(), ConditionOf(text));
  }
  for (const std::string& field : arguments.fields) query.add_fields(Unquoted(field));
  for (const std::string& field : arguments.count_by) {
    ASSIGN_OR_RETURN(*query.add_aggregates(), ParseAggregate("count::" + field));
  }
  for (const std::string& text : arguments.aggregates) {
    ASSIGN_OR_RETURN(*query.add_aggregates(), ParseAggregate(text));
  }
  ASSIGN_OR_RETURN(const int policy, EnumOf("--on-duplicate", arguments.on_duplicate,
                                            *v1::DuplicatePolicy_descriptor()));
  ASSIGN_OR_RETURN(const int evidence,
                   EnumOf("--min-evidence", arguments.min_evidence, *v1::Evidence_descriptor()));
  query.set_on_duplicate(static_cast<v1::DuplicatePolicy>(policy));
  query.set_min_evidence(static_cast<v1::Evidence>(evidence));
  query.set_aggregates_only(arguments.aggregates_only);
  query.set_parallel(arguments.parallel);
  query.set_verify(arguments.verify);
  query.set_restart_on_expiry(arguments.restart_on_expiry);
  return query;
}

absl::StatusOr<v1::Budget> BudgetOf(const BudgetArguments& arguments) {
  v1::Budget budget;
  if (arguments.all) budget = scan::AskForCeilings();
  if (arguments.max_pages) budget.set_max_pages(*arguments.max_pages);
  if (arguments.max_records) budget.set_max_records(*arguments.max_records);
  if (arguments.max_requests) budget.set_max_requests(*arguments.max_requests);
  if (arguments.max_cost) budget.set_max_cost(*arguments.max_cost);
  if (arguments.max_bytes) {
    const auto bytes = ParseBytes(*arguments.max_bytes);
    if (!bytes) return Misuse("--max-bytes", "a positive size such as 50MB", *arguments.max_bytes);
    budget.set_max_bytes(*bytes);
  }
  if (arguments.max_duration) {
    ASSIGN_OR_RETURN(*budget.mutable_max_duration(),
                     DurationOf("--max-duration", *arguments.max_duration));
  }
  return budget;
}

absl::StatusOr<google::protobuf::Duration> DurationOf(string_view flag, string_view text) {
  const auto span = ParseSpan(text);
  if (!span) return Misuse(flag, "a positive duration such as 90s or 5m", text);
  return ToProto(*span);
}

absl::StatusOr<int> EnumOf(string_view flag, string_view text,
                           const google::protobuf::EnumDescriptor& type) {
  if (text.empty()) return 0;
  if (const auto* value = FindEnumValue(type, text)) return value->number();
  return Misuse(flag, "one of " + EnumChoices(type), text);
}

}  // namespace pagewarden::cli
