#include "tests/support/scripted_scan.h"

namespace pagewarden {
namespace {

const std::string kSized = "page_size: {to: limit, default: 3}, ";
const std::string kSeam =
    kSized + "consistency: stable, pagination: {style: offset, to: offset, total: /total}";

TEST(Evidence, ALoneFullPageWithNoTokenProvesNothing) {
  ScriptedScan full(kSized + "consistency: stable, " + kCursor, "query {verify: true}");
  full.Reply(PageJson(1, 3));
  full.Reply(PageJson(1, 3));
  EXPECT_EQ(full.consistency(), "UNPROVEN");
  EXPECT_THAT(full.status().claim(), HasSubstr("larger page size"));

  for (const std::string& body : {PageJson(1, 2), PageJson(1, 3, R"("next":null)")}) {
    ScriptedScan whole(kSized + kCursor);
    whole.Reply(body);
    if (scan::IsOpen(whole.scan())) whole.Reply(PageJson(1, 1, R"("next":"a")"));  // The trial.
    EXPECT_EQ(whole.consistency(), "SNAPSHOT");
  }
}

TEST(Evidence, ACountInTheNextUrlVoidsStable) {
  ScriptedScan scan("consistency: stable, pagination: {style: url, next: /next}");
  scan.Reply(PageJson(1, 2, R"("next":"?$skip=2")"));
  scan.Reply(PageJson(3, 3));
  EXPECT_EQ(scan.consistency(), "UNPROVEN");
  EXPECT_THAT(scan.status().warnings(), ElementsAre(HasSubstr("declared stable")));
}

TEST(Evidence, ARepeatedIdIsAChangeUnlessOverlapIsDeclared) {
  for (const bool overlap : {false, true}) {
    ScriptedScan scan(
        StrCat("consistency: stable, pagination: {style: cursor, next: /next, to: c, overlap: ",
               overlap ? "true}" : "false}"));
    scan.Reply(PageJson(1, 2, R"("next":"a")"));
    scan.Reply(PageJson(2, 3));
    EXPECT_EQ(scan.consistency(), overlap ? "STABLE" : "CHANGED");
    EXPECT_EQ(scan.ids(), Ids(1, 3));
  }
}

TEST(Evidence, VerifyCountsTheIdsThatOnlyOneWalkFound) {
  ScriptedScan scan("pagination: {style: page, to: page}", "query {verify: true}");
  for (const auto& [first, last] : {std::pair{1, 3}, {1, 0}, {3, 4}, {1, 0}})
    scan.Reply(PageJson(first, last));
  EXPECT_THAT(scan.queries(), ElementsAre("page=1", "page=2", "page=1", "page=2"));
  EXPECT_EQ(scan.consistency(), "CHANGED");
  EXPECT_EQ(scan.status().progress().disagreements(), 3);
  EXPECT_EQ(scan.ids(), Ids(1, 4));
}

TEST(Evidence, ADemandThatCannotBeMetIsRefusedAtTheStart) {
  const auto start = [](const std::string& source, const std::string& level) {
    return scan::Start(Proto<v1::StartScanRequest>("query {min_evidence: EVIDENCE_" + level + "}"),
                       {}, {SourceFrom(source)}, BuiltInPolicy(), {}, {});
  };
  EXPECT_THAT(MessageOf(start(kSeam, "SNAPSHOT").status()), StartsWith("SNAPSHOT_UNAVAILABLE"));
  EXPECT_THAT(MessageOf(start(kCursor, "STABLE").status()), StartsWith("EVIDENCE_UNAVAILABLE"));
  EXPECT_TRUE(Must(start(kCursor, "VERIFIED")).scan.query().verify());
  EXPECT_FALSE(Must(start(kSeam, "VERIFIED")).scan.query().verify());
}

TEST(Evidence, ARestartShowsItselfAndDropsASnapshotToStable) {
  ScriptedScan scan(StrCat("consistency: snapshot, snapshot: {from: /v, to: v, secret: true}, "
                           "checkpoint: {key: /id, to: since}, ",
                           kCursor),
                    "query {restart_on_expiry: true}");
  scan.Reply(PageJson(1, 2, R"("next":"a","v":"first")"));
  scan.Reply({.status = 410});
  scan.Reply(PageJson(2, 3, R"("v":"second")"));
  EXPECT_THAT(scan.queries(), ElementsAre("", "v=first&cursor=a", "since=2"));
  EXPECT_EQ(scan.consistency(), "STABLE");
  EXPECT_EQ(scan.ids(), Ids(1, 3));
  EXPECT_THAT(scan.report().restart_condition(), HasSubstr("id from 2"));
  EXPECT_THAT(scan.report().snapshot(), testing::MatchesRegex("[0-9a-f]{16}"));
}

TEST(Evidence, AfterARestartAnUndeclaredTotalCountsFromTheCheckpoint) {
  for (const int total : {2, 3}) {
    ScriptedScan scan(StrCat("consistency: stable, checkpoint: {key: /id, to: since}, ", kCursor),
                      "query {restart_on_expiry: true}");
    scan.Reply(PageJson(1, 3, R"("next":"a")"));
    scan.Reply({.status = 410});
    scan.Reply(PageJson(3, 4, StrCat(R"("next":null,"total":)", total)));
    EXPECT_EQ(scan.status().exhaustive(), total == 2);
  }
}

TEST(Evidence, AnUndeclaredTotalOutlivesARestart) {
  for (const int total : {4, 5}) {
    ScriptedScan scan(StrCat("consistency: stable, checkpoint: {key: /id, to: since}, ", kCursor),
                      "query {restart_on_expiry: true}");
    scan.Reply(PageJson(1, 3, StrCat(R"("next":"a","total":)", total)));
    scan.Reply({.status = 410});
    scan.Reply(PageJson(3, 4, R"("next":null,"total":2)"));
    EXPECT_EQ(scan.status().exhaustive(), total == 4);
  }
}

TEST(Evidence, TheHighWaterMarkIsTheSameOnEveryRequest) {
  ScriptedScan scan(StrCat("high_water_mark: {to: before, format: epoch_seconds}, ", kCursor));
  scan.Reply(PageJson(1, 1, R"("next":"a")"));
  scan.now += absl::Seconds(9);
  scan.Reply(PageJson(2, 2));
  EXPECT_THAT(scan.queries(), ElementsAre("before=1700000001", "before=1700000001&cursor=a"));
  EXPECT_EQ(scan.report().snapshot(), "1700000001");
}

TEST(Evidence, KeepNewestDeliversOnlyALaterVersionAgain) {
  ScriptedScan scan(StrCat("version: /v, ", kCursor),
                    "query {on_duplicate: DUPLICATE_POLICY_KEEP_NEWEST}");
  scan.Reply(R"({"data":[{"id":1,"v":9},{"id":2,"v":"2024-01-01T12:00:00Z"}],"next":"a"})");
  scan.Reply(R"({"data":[{"id":1,"v":10},{"id":2,"v":"2024-01-01T13:00:00+02:00"}]})");
  EXPECT_THAT(scan.ids(), ElementsAre("1", "2", "1"));
  EXPECT_EQ(scan.status().progress().records_inspected(), 2);
}

TEST(Seam, StepsBackUntilAPageJoins) {
  ScriptedScan scan(kSeam);
  scan.Reply(PageJson(1, 3));
  scan.Reply(PageJson(5, 7));  // 1 and 2 were deleted.
  scan.Reply(PageJson(4, 6));
  EXPECT_EQ(scan.ids(), Ids(1, 3));
  scan.Reply(PageJson(3, 5));
  scan.Reply(PageJson(5, 7, R"("total":5)"));
  EXPECT_THAT(scan.queries(),
              ElementsAre("limit=3&offset=0", "limit=3&offset=2", "limit=3&offset=1",
                          "limit=3&offset=0", "limit=3&offset=2"));
  EXPECT_EQ(scan.ids(), Ids(1, 7));
  EXPECT_TRUE(scan.status().exhaustive());
  EXPECT_EQ(scan.status().progress().duplicates(), 0);
}

TEST(Seam, AnEmptyPageEndsOnlyAfterALoneJoiningRecord) {
  ScriptedScan scan(kSeam);
  scan.Reply(PageJson(1, 3));
  scan.Reply({.status = 404});
  EXPECT_EQ(scan.stop(), "UNSPECIFIED");
  scan.Reply(PageJson(3, 3));
  scan.Reply(PageJson(1, 0));
  EXPECT_TRUE(scan.status().exhaustive());
}

TEST(Seam, AnIgnoredOffsetNeverReachesTheTotal) {
  ScriptedScan scan(kSeam);
  for (int i = 0; i < 4; ++i) scan.Reply(PageJson(1, 3, R"("total":5)"));
  EXPECT_EQ(scan.stop(), "NO_PROGRESS");
}

TEST(Claim, SaysNoRecordOnlyWhenExhaustive) {
  const std::string query =
      "query {where {field: 'id' op: OPERATOR_GT values: '9'}} budget {max_pages: 1}";
  ScriptedScan partial(kCursor, query);
  partial.Reply(PageJson(1, 2, R"("next":"a")"));
  EXPECT_EQ(partial.status().claim(),
            "Partial (PAGE_LIMIT_EXCEEDED): no match for id > \"9\" among the first 2 records of "
            "items; the rest were not inspected.");
  ScriptedScan whole(kCursor, query);
  whole.Reply(PageJson(1, 2, R"("next":null)"));
  EXPECT_THAT(whole.status().claim(), StartsWith("No record of items matches id > \"9\""));
  EXPECT_EQ(whole.report().uninspected(), "");
}

TEST(Claim, NamesUnseenFieldsAndUnreadRecords) {
  ScriptedScan scan(kCursor, "query {where {field: 'stat' op: OPERATOR_EXISTS negate: true}}");
  scan.Reply(PageJson(1, 3, R"("next":null)"));
  const std::string claim = scan::StatusOf(scan.scan(), 1, scan.now).claim();
  EXPECT_THAT(claim, StartsWith("No inspected record had the field stat"));
  EXPECT_THAT(claim, HasSubstr("not yet read 2 records"));
}

}  // namespace
}  // namespace pagewarden
