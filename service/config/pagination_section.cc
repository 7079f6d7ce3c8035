#include <algorithm>

#include "service/config/sections.h"
#include "service/source/style.h"

namespace pagewarden::config {
namespace {

using source::Pagination;
using source::Style;

const Style& ReadStyle(const Node& node) {
  std::vector<std::string> names;
  for (const Style* style : source::AllStyles()) names.emplace_back(style->traits().name);
  return *source::AllStyles()[node.OneOf(names)];
}

// A key that the style would ignore is a sign that the style is wrong.
void RefuseIdleKeys(const Section& section, const Style& style) {
  const auto needs = [&style](string_view key) {
    return std::ranges::count(style.traits().needs, key) > 0;
  };
  const bool has_flag = section.Find("has_more") != nullptr || section.Find("is_last") != nullptr;
  const std::vector<std::pair<string_view, bool>> uses = {
      {"next", needs("next")},
      {"to", needs("to")},
      {"key", needs("key")},
      {"start", style.counts()},
      {"end_values", needs("next")},
      {"end_on_repeat", !style.counts()},
      {"resend", needs("to") && !style.counts()},
      {"rebase", !needs("to")},
      {"empty_pages", style.kind() == Style::Kind::kToken || (has_flag && style.counts())},
  };
  for (const auto& [key, used] : uses) {
    const Node* node = section.Find(key);
    if (node != nullptr && !used)
      node->Fail(StrCat("does not apply to the ", style.traits().name, " style"));
  }
}

void ReadEnding(const Section& section, Pagination& pagination) {
  if (const Node* flag = section.Find("has_more")) pagination.flag = ReadFrom(*flag);
  if (const Node* flag = section.Find("is_last")) {
    if (pagination.flag) flag->Fail("cannot be given with has_more");
    pagination.flag = ReadFrom(*flag);
    pagination.flag_means_last = true;
  }
  if (const Node* values = section.Find("end_values")) pagination.end_values = values->Texts();
  section.Read("end_on_repeat", pagination.end_on_repeat);
  if (const Node* choice = section.Find("empty_pages")) {
    pagination.empty_pages =
        static_cast<Pagination::EmptyPages>(choice->OneOf({"stop", "continue", "end"}));
  }
  if (pagination.flag &&
      (pagination.end_on_repeat || pagination.empty_pages == Pagination::EmptyPages::kEnd)) {
    section[pagination.end_on_repeat ? "end_on_repeat" : "empty_pages"].Fail(
        "contradicts has_more or is_last, which decides the end alone");
  }
  if (const Node* total = section.Find("total")) pagination.total = ReadFrom(*total);
  section.Read("total_is_estimate", pagination.total_is_estimate);
  if (pagination.total_is_estimate && !pagination.total)
    section["total_is_estimate"].Fail("needs total");
  if (const Node* window = section.Find("result_window")) {
    pagination.result_window = window->Integer(1, kMaxCount);
  }
}

}  // namespace

Pagination ReadPagination(const Node& node) {
  const Section section(
      node, {"style", "next", "to", "key", "start", "has_more", "is_last", "end_values",
             "end_on_repeat", "empty_pages", "total", "total_is_estimate", "result_window",
             "overlap", "resend", "rebase", "replayable"});
  const Style& style = ReadStyle(section["style"]);
  RefuseIdleKeys(section, style);
  for (const string_view key : style.traits().needs) std::ignore = section[key];

  Pagination pagination{.style = &style, .start = style.traits().start};
  if (const Node* next = section.Find("next")) pagination.next = ReadFrom(*next);
  if (const Node* to = section.Find("to")) pagination.to = ReadTo(*to);
  if (const Node* key = section.Find("key")) pagination.key = ReadPointer(*key);
  if (const Node* start = section.Find("start")) pagination.start = start->Integer(0, kMaxCount);
  if (const Node* resend = section.Find("resend")) {
    pagination.resend.emplace();
    for (const Node* place : resend->Items()) pagination.resend->push_back(ReadTo(*place));
  }
  section.Read("overlap", pagination.overlap);
  section.Read("rebase", pagination.rebase);
  section.Read("replayable", pagination.replayable);
  ReadEnding(section, pagination);
  return pagination;
}

}  // namespace pagewarden::config
