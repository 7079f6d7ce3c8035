// libFuzzer's entry. FUZZ_TARGET names the target.
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const name = std::getenv("FUZZ_TARGET");
  static const auto target = pagewarden::fuzz::kTargets.at(name != nullptr ? name : "");
  target(std::string(reinterpret_cast<const char*>(data), size));
  return 0;
}
