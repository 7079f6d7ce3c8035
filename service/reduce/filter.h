// A list of Conditions, compiled.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "pagewarden/v1/query.pb.h"
#include "service/reduce/field.h"

namespace re2 {
class RE2;
}

namespace pagewarden::reduce {

using Conditions = google::protobuf::RepeatedPtrField<v1::Condition>;

class Filter {
 public:
  // `where` names the request's field in an error.
  static absl::StatusOr<Filter> Compile(const Conditions& conditions, string_view where);

  bool empty() const { return tests_.empty(); }
  const std::vector<Field>& fields() const { return fields_; }

  // Whether the record meets every condition. Adds to `mismatched` each field whose type did not
  // fit its condition.
  bool Matches(json::Value record, std::set<std::string>& mismatched) const;

 private:
  struct Test {
    Field field;
    v1::Operator op = v1::OPERATOR_UNSPECIFIED;
    std::vector<std::string> values;
    std::shared_ptr<const re2::RE2> pattern;
    std::vector<Test> any_of;
    bool negate = false;
  };

  absl::StatusOr<Test> CompileOne(const v1::Condition& condition, const std::string& where,
                                  int depth);
  static bool Holds(const Test& test, json::Value record, std::set<std::string>& mismatched);
  static std::optional<bool> Apply(const Test& test, json::Value value);

  std::vector<Test> tests_;
  std::vector<Field> fields_;
  int size_ = 0;
};

// The conditions in words, such as `state = "active" and n > "9"`.
std::string Describe(const Conditions& conditions);

}  // namespace pagewarden::reduce
