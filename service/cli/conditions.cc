#include "service/cli/conditions.h"

#include <re2/re2.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace pagewarden::cli {
namespace {

std::optional<v1::Condition> ParseTest(string_view text) {
  static const RE2 kSymbolic(R"((?is)\s*(not\s+)?([^\s=!<>]+)\s*(==|=|!=|<=|>=|<|>)(.*))");
  static const RE2 kWorded(
      R"((?is)\s*(not\s+)?([^\s=!<>]+)\s+(in|contains|matches|exists|(?:is )?empty)(\s.*|))");
  static const std::map<std::string, v1::Operator> kOperators = {
      {"=", v1::OPERATOR_EQ},
      {"==", v1::OPERATOR_EQ},
      {"!=", v1::OPERATOR_EQ},
      {"<", v1::OPERATOR_LT},
      {"<=", v1::OPERATOR_LE},
      {">", v1::OPERATOR_GT},
      {">=", v1::OPERATOR_GE},
      {"in", v1::OPERATOR_IN},
      {"contains", v1::OPERATOR_CONTAINS},
      {"matches", v1::OPERATOR_MATCHES},
      {"exists", v1::OPERATOR_EXISTS},
      {"empty", v1::OPERATOR_EMPTY},
      {"is empty", v1::OPERATOR_EMPTY}};
  v1::Condition condition;
  std::string negation;
  std::string word;
  std::string value;
  const std::string whole(text);
  if (!RE2::FullMatch(whole, kWorded, &negation, condition.mutable_field(), &word, &value) &&
      !RE2::FullMatch(whole, kSymbolic, &negation, condition.mutable_field(), &word, &value))
    return std::nullopt;
  condition.set_op(kOperators.at(absl::AsciiStrToLower(word)));
  condition.set_negate(negation.empty() == (word == "!="));
  if (condition.op() == v1::OPERATOR_IN) {
    for (const string_view each : absl::StrSplit(value, ',')) condition.add_values(Unquoted(each));
  } else if ((condition.op() != v1::OPERATOR_EXISTS && condition.op() != v1::OPERATOR_EMPTY) ||
             !Unquoted(value).empty()) {
    condition.add_values(Unquoted(value));
  }
  return condition;
}

struct Clauses {
  std::vector<string_view> texts;
  bool has_and = false;
};

// Cuts at each "or" and "and" that is not in a quoted value. A quote within a word opens none.
Clauses Split(string_view text) {
  static const RE2 kToken(R"((?is)(\s+(?:or|\|\||(and|&&))\s+)|[\s=<>,]+?(?:"[^"]*"|'[^']*')|.)",
                          RE2::Latin1);
  Clauses clauses;
  re2::StringPiece rest(text.data(), text.size());
  re2::StringPiece joint;
  re2::StringPiece and_word;
  const char* start = text.data();
  while (RE2::Consume(&rest, kToken, &joint, &and_word)) {
    if (joint.empty()) continue;
    clauses.texts.emplace_back(start, joint.data() - start);
    clauses.has_and = clauses.has_and || !and_word.empty();
    start = rest.data();
  }
  clauses.texts.push_back(text.substr(start - text.data()));
  return clauses;
}

}  // namespace

absl::StatusOr<v1::Condition> ParseCondition(string_view text) {
  const auto refusal = [text](string_view why) {
    return absl::InvalidArgumentError(StrCat("the condition ", Quoted(text), " ", why));
  };
  const Clauses clauses = Split(text);
  v1::Condition any;
  for (const string_view clause : clauses.texts) {
    if (auto test = ParseTest(clause)) *any.add_any_of() = *std::move(test);
  }
  // With no whole condition after it, the word is part of a value: "title = war and peace".
  if (any.any_of_size() < 2) {
    if (auto test = ParseTest(text)) return *std::move(test);
    return absl::InvalidArgumentError(
        "a condition must be like state=active, 'stars>=100', 'tag in a,b' or 'not owner exists', "
        "not " +
        Quoted(text));
  }
  if (clauses.has_and)
    return refusal(
        R"(has "and": give the flag once for each condition, or put the value in quotes)");
  if (any.any_of_size() < std::ssize(clauses.texts))
    return refusal(R"(has an "or" with no whole condition after it; put that value in quotes)");
  if (std::ranges::any_of(any.any_of(), [](const v1::Condition& test) {
        return absl::StartsWith(test.field(), "(");
      }))
    return refusal(
        R"(has brackets, which are not read; write whole conditions with "or" between them)");
  return any;
}

std::string DoubtAbout(string_view text, const v1::Condition& parsed) {
  const Clauses clauses = Split(text);
  if (parsed.any_of_size() > 0 || clauses.texts.size() < 2 || clauses.has_and) return "";
  return StrCat("In ", Quoted(text),
                R"(, "or" is read as part of the value. For either of two values, write )",
                "FIELD in A,B. Put the value in quotes if it is meant.\n");
}

std::string Unquoted(string_view text) {
  text = absl::StripAsciiWhitespace(text);
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

}  // namespace pagewarden::cli
