#include "service/source/continuation.h"
#include "service/source/link_header.h"
#include "service/source/styles/styles.h"

namespace pagewarden::source {
namespace {

// The Link header's next relation.
class ByLink : public Style {
 public:
  ByLink() : Style({"link", Kind::kToken, {}}) {}

  Continuation Next(const Source& source, const Reply& reply,
                    const std::vector<Record>& /*records*/, const Scalar* /*sent*/) const override {
    const auto header = reply.headers().Get("Link");
    if (!header) return {.token_absent = true};
    const auto next = NextLink(*header);
    if (!next.ok()) return {.fault = Fault{.detail = std::string(next.status().message())}};
    if (!next->has_value()) return {.token_absent = !LinksToPages(*header)};
    return ContinueAt(source, reply, **next, source.pagination.rebase);
  }
};

}  // namespace

const Style& LinkStyle() {
  static const ByLink style;
  return style;
}

}  // namespace pagewarden::source
