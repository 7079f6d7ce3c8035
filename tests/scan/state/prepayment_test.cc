#include "service/scan/state/prepayment.h"

#include "service/scan/state/stop.h"
#include "tests/support/scripted_scan.h"

namespace pagewarden {
namespace {

// A scan whose first request is in flight, after a run of quick answers.
struct Running {
  explicit Running(const std::string& keys = kCursor, const std::string& request = "")
      : source(SourceFrom(keys)) {
    ScriptedScan script(keys, request);
    script.Send();
    scan = script.scan();
    now = script.now;
    for (int i = 0; i < scan::Prepayment::Terms().run; ++i)
      prepayment.NoteResponse(absl::Milliseconds(1));
  }

  // Returns what is stored.
  scan::Scan Commit() {
    prepayment.BeforeCommit(scan, source.get(), /*wants_more=*/true, now);
    scan::Scan stored = scan;
    prepayment.AfterCommit(scan);
    return stored;
  }

  std::shared_ptr<const source::Source> source;
  scan::Scan scan;
  absl::Time now;
  scan::Prepayment prepayment;
};

TEST(Prepayment, OnlyTheStoredScanHoldsTheChargeAndItIsSpentOnce) {
  Running running(StrCat("cost_per_request: 2, ", kCursor));
  const scan::Scan stored = running.Commit();
  EXPECT_EQ(stored.progress().requests(), 2);
  EXPECT_EQ(stored.progress().cost(), 4);
  EXPECT_EQ(running.scan.progress().requests(), 1);
  EXPECT_EQ(running.scan.progress().cost(), 2);
  EXPECT_TRUE(running.prepayment.Spend(running.scan, running.now));
  EXPECT_FALSE(running.prepayment.Spend(running.scan, running.now));
}

TEST(Prepayment, AChargeThatLapsesIsGivenBack) {
  Running running;
  running.Commit();
  running.now = running.prepayment.lapses();
  EXPECT_EQ(running.Commit().progress().requests(), 1);
  EXPECT_FALSE(running.prepayment.Spend(running.scan, running.now));
}

TEST(Prepayment, NoneIsMadePastALimitOrAfterASlowAnswer) {
  EXPECT_FALSE(Running(kCursor, "budget {max_requests: 1}").Commit().has_prepayment());
  EXPECT_FALSE(Running(StrCat("cost_per_request: 1, ", kCursor), "budget {max_cost: 1.5}")
                   .Commit()
                   .has_prepayment());
  Running slow;
  slow.prepayment.NoteResponse(absl::Seconds(1));
  EXPECT_FALSE(slow.Commit().has_prepayment());
}

TEST(Prepayment, OneThatACrashLeftBehindStaysChargedAndIsJournalled) {
  scan::Scan stored = Running().Commit();
  scan::Writes writes;
  scan::WriteOffPrepayment(stored, writes);
  EXPECT_EQ(stored.progress().requests(), 2);
  ASSERT_EQ(writes.journal.size(), 1);
  EXPECT_EQ(writes.journal[0].kind(), v1::JOURNAL_KIND_REQUEST);
  EXPECT_FALSE(stored.has_prepayment());
}

}  // namespace
}  // namespace pagewarden
