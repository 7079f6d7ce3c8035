#include "service/source/styles/styles.h"

namespace pagewarden::source {
namespace {

// Advances by the records received, since upstream may cap the page size without saying so.
class ByOffset : public Style {
 public:
  ByOffset() : Style({"offset", Kind::kOffset, {"to"}}) {}

  Continuation Next(const Source& source, const Reply& /*reply*/,
                    const std::vector<Record>& records, const Scalar* sent) const override {
    const int64_t offset = sent != nullptr ? std::stoll(sent->text()) : source.pagination.start;
    return {.next = NumberScalar(offset + std::ssize(records))};
  }
};

}  // namespace

const Style& OffsetStyle() {
  static const ByOffset style;
  return style;
}

}  // namespace pagewarden::source
