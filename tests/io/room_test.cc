#include "service/io/room.h"

#include <gtest/gtest.h>

#include <optional>

namespace pagewarden::io {
namespace {

constexpr int64_t kLarge = 1'000'000;

class RoomOfFour : public testing::Test {
 protected:
  Room room_{4 * kLarge};
  Signal granted_;
};

TEST_F(RoomOfFour, OneShareMayOverdrawAndTheNextWaits) {
  std::optional<Room::Share> first(std::in_place, room_, "a");
  Room::Share second(room_, "b");
  Room::Share third(room_, "c");
  EXPECT_TRUE(first->Reserve(3 * kLarge, granted_));
  EXPECT_TRUE(second.Reserve(2 * kLarge, granted_));
  EXPECT_FALSE(third.Reserve(kLarge, granted_));
  EXPECT_TRUE(second.Reserve(9 * kLarge, granted_)) << "or a response could wait for ever";
  second.Trim(2 * kLarge);
  EXPECT_EQ(granted_.count(), 0);
  first.reset();
  EXPECT_EQ(granted_.count(), 1);
  EXPECT_EQ(third.bytes(), kLarge);
}

TEST_F(RoomOfFour, OneTenantCannotTakeItAll) {
  Room::Share most(room_, "greedy");
  std::optional<Room::Share> overdrawn(std::in_place, room_, "greedy");
  Room::Share earlier(room_, "greedy");
  Room::Share later(room_, "modest");
  EXPECT_TRUE(most.Reserve(3 * kLarge, granted_));
  EXPECT_TRUE(overdrawn->Reserve(kLarge / 2, granted_));
  EXPECT_FALSE(earlier.Reserve(kLarge / 2, granted_));
  EXPECT_TRUE(later.Reserve(kLarge / 2, granted_));
  overdrawn.reset();
  EXPECT_FALSE(earlier.waits());
}

TEST_F(RoomOfFour, AShareThatLeavesTheLineIsNotGranted) {
  std::optional<Room::Share> overdrawn(std::in_place, room_, "a");
  std::optional<Room::Share> leaves(std::in_place, room_, "a");
  Room::Share stays(room_, "a");
  overdrawn->Reserve(5 * kLarge, granted_);
  EXPECT_FALSE(leaves->Reserve(kLarge, granted_));
  EXPECT_FALSE(stays.Reserve(kLarge, granted_));
  EXPECT_FALSE(stays.Reserve(2 * kLarge, granted_));
  leaves.reset();
  overdrawn.reset();
  EXPECT_EQ(granted_.count(), 1);
  EXPECT_EQ(stays.bytes(), 2 * kLarge);
}

TEST_F(RoomOfFour, SmallResponsesDoNotQueueBehindLargeOnes) {
  Room::Share overdrawn(room_, "a");
  Room::Share large(room_, "a");
  Room::Share small(room_, "a");
  overdrawn.Reserve(20 * kLarge, granted_);
  EXPECT_FALSE(large.Reserve(kLarge, granted_));
  EXPECT_TRUE(small.Reserve(Room::kSmall, granted_));
}

}  // namespace
}  // namespace pagewarden::io
