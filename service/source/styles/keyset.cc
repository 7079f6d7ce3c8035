#include "service/source/continuation.h"
#include "service/source/styles/styles.h"

namespace pagewarden::source {
namespace {

// A value of the last record. In a JSON body it may be an array, as a compound key is.
class ByKey : public Style {
 public:
  ByKey() : Style({"keyset", Kind::kKey, {"key", "to"}}) {}

  Continuation Next(const Source& source, const Reply& /*reply*/,
                    const std::vector<Record>& records, const Scalar* /*sent*/) const override {
    if (records.empty()) return {};
    const Pagination& pagination = source.pagination;
    const json::Value key = records.back().value.At(pagination.key);
    const bool compound = key.is(json::Type::kArray) && pagination.to->kind == Place::Kind::kBody;
    if (key.is_text_or_number() || compound) return ContinueWith(pagination, ScalarOf(key));
    return {.fault = Fault{.detail = "the last record has no text or number at " +
                                     Quoted(json::FormatPointer(pagination.key))}};
  }
};

}  // namespace

const Style& KeysetStyle() {
  static const ByKey style;
  return style;
}

}  // namespace pagewarden::source
