#include "tests/support/running_service.h"

namespace pagewarden {
namespace {

// format_1.redis is all that a release left in Redis after a scan was cut at 13 of 35 records,
// sealed for the job "tidy", and given one receipt. Never regenerate it; a new format gets a new
// file.
TEST(Store, Format1OpensWhole) {
  const std::string scan = "b86e6197ba77d4deff217e4d";
  const std::string unread_ref = "b86e6197ba77d4deff217e4dAgAAAACAk7dje7C1";
  const std::string worklist = "192f2ca789d2c36237e02544";
  const TestRedis redis;
  redis.Load(PAGEWARDEN_SOURCE_DIR "/tests/store/format_1.redis");
  // The URL is part of the stored contract, so the test's server stands in as a proxy.
  const HostileServer upstream(
      [](const http::Request& request, int) { return CursorPage(request); });
  const RunningService service(upstream,
                               StrCat("url: 'http://upstream.test/items', proxy: '",
                                      upstream.origin(), "', consistency: stable, ", kCursor),
                               redis.yaml());

  EXPECT_EQ(service.Report(scan).action_taken(), "1 receipt (1 done)");
  EXPECT_EQ(Must(service.client.ListScans({})).scans().at(0).scan_id(), scan);
  EXPECT_EQ(
      Must(service.client.ListItems(Proto<v1::ListItemsRequest>("worklist_id: '" + worklist + "'")))
          .items_size(),
      13);
  EXPECT_EQ(service.Read(scan, service.Report(scan).first_ref()).ids, Ids(1, 13));

  Must(service.client.ResumeScan(Proto<v1::ResumeScanRequest>(
      "scan_id: '" + scan + "' budget {max_records: 99} purpose: 'all'")));
  const Scanned rest = service.Read(scan, unread_ref);
  EXPECT_EQ(rest.ids, Ids(14, 35));
  EXPECT_TRUE(rest.report.status().exhaustive());
  EXPECT_EQ(rest.report.aggregates(0).value(), "630");
  EXPECT_EQ(ParamOf(upstream.log().at(0), "cursor"), "opaque-20");
  const auto again = Must(service.client.SealWorklist(
      Proto<v1::SealWorklistRequest>("job: 'tidy' scan_id: '" + scan + "'")));
  EXPECT_THAT(again.worklist().difference().already_receipted().ids(), ElementsAre("1"));
}

}  // namespace
}  // namespace pagewarden
