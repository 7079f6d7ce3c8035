#include "service/scan/state/transfer.h"

namespace pagewarden::scan {

Transfer MakeTransfer(const source::Source& source, http::Request request, absl::Duration time_left,
                      const std::string& traceparent) {
  if (!traceparent.empty()) request.headers.Set("traceparent", traceparent);
  return {.request = std::move(request),
          .timeout = std::min(source.retry.timeout, time_left),
          .max_bytes = source.max_page_bytes,
          .longest = time_left};
}

}  // namespace pagewarden::scan
