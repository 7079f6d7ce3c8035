#include "service/source/style.h"

#include "service/source/styles/styles.h"

namespace pagewarden::source {

std::optional<Scalar> Style::First(const Pagination& pagination) const {
  if (!counts()) return std::nullopt;
  return NumberScalar(pagination.start);
}

const std::vector<const Style*>& AllStyles() {
  static const std::vector<const Style*> styles = {&CursorStyle(), &LinkStyle(),   &UrlStyle(),
                                                   &KeysetStyle(), &OffsetStyle(), &PageStyle()};
  return styles;
}

std::string CompletionRule(const Source& source) {
  const Pagination& pagination = source.pagination;
  std::string rule;
  if (pagination.flag) {
    rule = StrCat(pagination.flag->Text(), " is ", pagination.flag_means_last ? "true" : "false");
  } else if (pagination.style->kind() != Style::Kind::kToken) {
    rule = "a page is empty";
  } else {
    rule = pagination.next ? "there is no token at " + pagination.next->Text()
                           : "the Link header has no next relation";
    if (pagination.empty_pages == Pagination::EmptyPages::kEnd) rule += ", or a page is empty";
  }
  if (pagination.end_on_repeat) rule += ", or the token just sent comes back";
  for (size_t i = 0; i < source.responses.size(); ++i) {
    if (source.responses[i].means == Meaning::kEnd) {
      StrAppend(&rule, ", or a response matches responses[", i, "]");
    }
  }
  if (pagination.total && !pagination.total_is_estimate) {
    StrAppend(&rule, "; checked against the total at ", pagination.total->Text());
  }
  return rule;
}

}  // namespace pagewarden::source
