#include "service/io/fair_queue.h"

#include <gtest/gtest.h>

namespace pagewarden::io {
namespace {

Task<> TakeTurn(FairQueue& queue, std::string tenant, std::string& order) {
  co_await queue.Wait(tenant);
  order += tenant;
  queue.WakeNext();
}

Task<> WakeFirst(FairQueue& queue) {
  EXPECT_TRUE(queue.WakeNext());
  co_return;
}

// Each letter is a task of the tenant of that name.
std::string OrderOf(FairQueue& queue, const std::string& arrivals) {
  std::string order;
  Loop loop;
  for (const char tenant : arrivals) loop.Spawn(TakeTurn(queue, {tenant}, order));
  loop.Run(WakeFirst(queue));
  loop.Join();
  return order;
}

TEST(FairQueue, TenantsTakeTurnsHoweverManyTasksTheyHave) {
  FairQueue queue;
  EXPECT_EQ(OrderOf(queue, "aaaabb"), "ababaa");
  EXPECT_FALSE(queue.WakeNext());
}

TEST(FairQueue, ALongTurnCountsAsSeveral) {
  FairQueue queue;
  queue.Charge("a", 2.5);
  EXPECT_EQ(OrderOf(queue, "aabbbb"), "bbbaba");
}

TEST(FairQueue, IdlingEarnsNoCredit) {
  FairQueue queue;
  OrderOf(queue, "aaaaaaaa");
  EXPECT_EQ(OrderOf(queue, "aabbb"), "babab");
}

}  // namespace
}  // namespace pagewarden::io
