#include "service/io/embedded.h"

namespace pagewarden::io {

const std::map<string_view, string_view>& EmbeddedFiles() {
  static const std::map<string_view, string_view> files = {
#include "embedded.inc"
  };
  return files;
}

}  // namespace pagewarden::io
