#include <gtest/gtest.h>

#include <filesystem>

#include "service/io/system.h"
#include "tests/fuzz/targets.h"

namespace pagewarden::fuzz {
namespace {

// The corpus is the fuzzer's seeds, and every input with which it has found a fault.
TEST(Fuzz, EveryInputOfTheCorpusPasses) {
  for (const auto& [name, target] : kTargets) {
    int inputs = 0;
    for (const auto& file :
         std::filesystem::directory_iterator(PAGEWARDEN_SOURCE_DIR "/tests/fuzz/corpus/" + name)) {
      EXPECT_NO_THROW(target(io::ReadFile(file.path()).value())) << file.path();
      ++inputs;
    }
    EXPECT_GT(inputs, 0) << name;
  }
}

}  // namespace
}  // namespace pagewarden::fuzz
