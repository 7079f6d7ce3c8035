#include "service/base/trace.h"

#include <gtest/gtest.h>

namespace pagewarden {
namespace {

const std::string kIds = "-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

TEST(Trace, AValidHeaderPassesUnchanged) {
  EXPECT_EQ(ReadTraceparent("00" + kIds), "00" + kIds);
  EXPECT_EQ(TraceIdOf("00" + kIds), "4bf92f3577b34da6a3ce929d0e0e4736");
}

TEST(Trace, ALaterVersionLosesItsFurtherFields) {
  EXPECT_EQ(ReadTraceparent("01" + kIds + "-any text"), "00" + kIds);
}

TEST(Trace, AnInvalidHeaderIsDropped) {
  for (const std::string& header :
       {"ff" + kIds, "00" + kIds + "-more", "00" + kIds + "\r\nHost: x", "0A" + kIds,
        "00-" + std::string(32, '0') + "-00f067aa0ba902b7-01", std::string("00")}) {
    EXPECT_EQ(ReadTraceparent(header), "") << header;
  }
}

}  // namespace
}  // namespace pagewarden
