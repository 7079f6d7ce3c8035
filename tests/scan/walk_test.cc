#include "tests/support/scripted_scan.h"

namespace pagewarden {
namespace {

struct Walk {
  std::string name;
  std::string source;
  std::vector<http::Response> responses;  // The scan must stop at the last, and not before.
  std::string stop;
  int admitted;
  std::string request;
};

http::Response Page(int first, int last, const std::string& more = "") {
  return {.body = PageJson(first, last, more)};
}

http::Response Linked(int first, int last, const std::string& link) {
  return {.headers = {{"Link", link}}, .body = PageJson(first, last)};
}

std::string Cursor(const std::string& options) {
  return "pagination: {style: cursor, next: /next, to: cursor, " + options + "}";
}

std::vector<Walk> Endings() {
  const http::Response more = Page(1, 2, R"("next":"a")");
  const std::string offset = "pagination: {style: offset, to: offset, total: /total}";
  return {
      {"NullTokenEnds", kCursor, {more, Page(3, 3, R"("next":null)")}, "END_OF_COLLECTION", 3},
      {"ZeroIsACursor", kCursor, {Page(1, 1, R"("next":0)"), Page(2, 2)}, "END_OF_COLLECTION", 2},
      {"EmptyTextIsACursorIfDeclared",
       Cursor("end_values: []"),
       {Page(1, 1, R"("next":"")"), Page(2, 2)},
       "END_OF_COLLECTION",
       2},
      {"AFlagDecidesAlone",
       Cursor("is_last: /last"),
       {Page(1, 2, R"("next":"a","last":true)")},
       "END_OF_COLLECTION",
       2},
      {"EndOnRepeat",
       Cursor("end_on_repeat: true"),
       {more, Page(1, 0, R"("next":"a")")},
       "END_OF_COLLECTION",
       2},
      {"EmptyPageEndsIfDeclared",
       Cursor("empty_pages: end"),
       {more, Page(1, 0, R"("next":"b")")},
       "END_OF_COLLECTION",
       2},
      {"NoContentIsAnEmptyPage", offset, {Page(1, 2), {.status = 204}}, "END_OF_COLLECTION", 2},
      {"NotFoundEndsOnceTheTotalIsReached",
       offset,
       {Page(1, 2, R"("total":2)"), {.status = 404}},
       "END_OF_COLLECTION",
       2},
      {"ATotalIsNoEnding",
       offset,
       {Page(1, 2, R"("total":2)"), Page(3, 3), Page(3, 3)},
       "END_OF_COLLECTION",
       3},
      {"ARuleEnds",
       StrCat("responses: [{status: 422, means: end}], ", kCursor),
       {more, {.status = 422}},
       "END_OF_COLLECTION",
       2},
      {"MissingRecordsMayBeOptional",
       StrCat("records_optional: true, ", kCursor),
       {{.body = "{}"}},
       "END_OF_COLLECTION",
       0},
      {"NotFoundBelowTheTotal",
       offset,
       {Page(1, 2, R"("total":3)"), {.status = 404}},
       "UPSTREAM_REJECTED",
       2},
      {"EndBelowTheTotal", offset, {Page(1, 2, R"("total":"3")"), Page(1, 0)}, "COUNT_MISMATCH", 2},
      {"AnEstimateIsNotChecked",
       Cursor("total: /total, total_is_estimate: true"),
       {Page(1, 2, R"("total":9)")},
       "END_OF_COLLECTION",
       2},
      {"WindowReached", Cursor("result_window: 2"), {Page(1, 2)}, "RESULT_WINDOW_REACHED", 2},
      {"WindowExplainsARejection",
       Cursor("result_window: 2"),
       {more, {.status = 422}},
       "RESULT_WINDOW_REACHED",
       2},
      {"TotalFillsTheWindow",
       Cursor("result_window: 2, total: /total"),
       {Page(1, 2, R"("total":2)")},
       "END_OF_COLLECTION",
       2},
      {"AnEarlierErrorContradicts",
       kCursor,
       {Page(1, 1, R"("next":"a","errors":["x"])"), Page(2, 2)},
       "UPSTREAM_INCOMPLETE",
       2},
      {"EmptyErrorsAreNone",
       kCursor,
       {Page(1, 1, R"("errors":[],"error":null)")},
       "END_OF_COLLECTION",
       1},
      {"AnUndeclaredField",
       kCursor,
       {Page(1, 1, R"("Has-More":true)")},
       "UNDECLARED_CONTINUATION",
       1},
      {"AnErrorInsideAnEnvelope",
       StrCat("id: /id, records: /result/data, ", kCursor),
       {{.body = R"({"result":{"data":[],"error":"timed out"}})"}},
       "UPSTREAM_INCOMPLETE",
       0},
      {"MoreInsideAnEnvelope",
       StrCat("id: /id, records: /result/data, ", kCursor),
       {{.body = R"({"result":{"data":[{"id":1}],"has_more":true}})"}},
       "UNDECLARED_CONTINUATION",
       1},
      {"AnIncompleteOpening",
       StrCat("session: {open: {url: /open}}, responses: [{at: /failed, equals: 1, means: "
              "incomplete}], ",
              kCursor),
       {{.body = R"({"failed":1})"}},
       "UPSTREAM_INCOMPLETE",
       0},
      {"AnUndeclaredRange",
       kCursor,
       {{206, {{"Content-Range", "items 0-1/3"}}, PageJson(1, 2)}},
       "UNDECLARED_CONTINUATION",
       2},
      {"ARangeThatReachesItsTotal",
       kCursor,
       {more, {206, {{"Content-Range", "2-2/3"}}, PageJson(3, 3)}},
       "END_OF_COLLECTION",
       3},
      {"AnUndeclaredLink", kCursor, {Linked(1, 1, "</x>; rel=next")}, "UNDECLARED_CONTINUATION", 1},
      {"AnErrorIsNoEndingByAbsence",
       StrCat("responses: [{at: /next, exists: false, means: end}], ", kCursor),
       {more, {.body = R"({"error":"timed out"})"}},
       "INVALID_PAGE",
       2},
      {"ARuleExplainsOnlyItsOwnError",
       StrCat("responses: [{at: /done, equals: true, means: end}], ", kCursor),
       {more, Page(1, 0, R"("done":true,"errors":["x"])")},
       "UPSTREAM_INCOMPLETE",
       2},
      {"AnErrorThatIsTheDeclaredEnding",
       StrCat("responses: [{at: /error, equals: no_more, means: end}], ", kCursor),
       {more, {.body = R"({"error":"no_more"})"}},
       "END_OF_COLLECTION",
       2},
      {"AFailureIsNoEndingByAbsence",
       StrCat("responses: [{at: /next, exists: false, means: end}], ", kCursor),
       {more, {.status = 400}},
       "UPSTREAM_REJECTED",
       2},
  };
}

std::vector<Walk> Faults() {
  const http::Response more = Page(1, 2, R"("next":"a")");
  const http::Response moved{.status = 302, .headers = {{"Location", "/elsewhere"}}};
  const std::string link = "pagination: {style: link}";
  return {
      {"BadJsonAnywhereAdmitsNothing", kCursor, {Page(1, 2, R"("x":[tru])")}, "INVALID_PAGE", 0},
      {"ARecordWithNoIdAdmitsNothing",
       kCursor,
       {{.body = R"({"data":[{"id":1},{"id":null}]})"}},
       "INVALID_PAGE",
       0},
      {"OptionalRecordsUnderAnotherName",
       StrCat("records_optional: true, ", kCursor),
       {{.body = R"({"items":[{"id":1}]})"}},
       "INVALID_PAGE",
       0},
      {"XmlRecordsInTwoGroups",
       "format: xml, records: /r/g/i, records_optional: true, pagination: {style: page, to: page}",
       {{.body = "<r><g><i><id>1</id></i></g><g/></r>"}},
       "INVALID_PAGE",
       0},
      {"ProseIsNoCsvHeader",
       "format: csv, records: '', pagination: {style: page, to: page}",
       {{.body = "id,n\n1,a\n"}, {.body = "Too fast, try later"}},
       "INVALID_PAGE",
       1},
      {"AHugeRecordAdmitsNothing",
       kCursor,
       {{.body = R"({"data":[{"id":1,"x":")" + std::string(3'000'000, 'x') + "\"}]}"}},
       "PAGE_TOO_LARGE",
       0},
      {"AMissingFlagKeepsTheRecords", Cursor("has_more: /more"), {more}, "INVALID_PAGE", 2},
      {"MoreWithNoCursor",
       Cursor("has_more: /more"),
       {Page(1, 2, R"("more":true)")},
       "INVALID_PAGE",
       2},
      {"ACursorThatIsAnObject", kCursor, {Page(1, 2, R"("next":{})")}, "INVALID_PAGE", 2},
      {"ACursorThatWouldSplitAHeader",
       "pagination: {style: cursor, next: /next, to: 'header:X'}",
       {Page(1, 2, R"("next":"a\r\nB: c")")},
       "INVALID_PAGE",
       2},
      {"AnEmptyPageWithACursor", kCursor, {more, Page(1, 0, R"("next":"b")")}, "INVALID_PAGE", 2},
      {"ACursorCycle",
       kCursor,
       {more, Page(3, 3, R"("next":"b")"), Page(4, 4, R"("next":"a")")},
       "CURSOR_REPEATED",
       4},
      {"AFullPageOfEqualKeys",
       "page_size: {to: n, default: 2}, pagination: {style: keyset, key: /k, to: from, "
       "end_on_repeat: true}",
       {{.body = R"({"data":[{"id":1,"k":5},{"id":2,"k":5}]})"},
        {.body = R"({"data":[{"id":1,"k":5},{"id":2,"k":5}]})"}},
       "CURSOR_REPEATED",
       2},
      {"ThreeStalePages",
       "pagination: {style: page, to: page}",
       {Page(1, 2), Page(1, 2), Page(1, 2), Page(1, 2)},
       "NO_PROGRESS",
       2},
      {"ADuplicateUnderStop",
       kCursor,
       {more, Page(2, 3)},
       "DUPLICATE_RECORD",
       2,
       "query {on_duplicate: DUPLICATE_POLICY_STOP}"},
      {"HalfASurrogatePairAsTheCursor",
       kCursor,
       {Page(1, 2, R"("next":"\ud83d")")},
       "INVALID_PAGE",
       2},
      {"HalfASurrogatePairAsAnId",
       kCursor,
       {more, {.body = R"({"data":[{"id":"\ud83d"}],"next":null})"}},
       "INVALID_PAGE",
       2},
      {"ABrokenLink", link, {Linked(1, 2, "/x; rel=next")}, "INVALID_PAGE", 2},
      {"ALinkToAnotherScheme",
       link,
       {Linked(1, 2, "<http://api.test/x>; rel=next")},
       "UNSAFE_CONTINUATION",
       2},
      {"ALinkWithUserInfo",
       link,
       {Linked(1, 2, "<https://me@api.test/x>; rel=next")},
       "UNSAFE_CONTINUATION",
       2},
      {"EndlessRedirects", kCursor, std::vector(6, moved), "UPSTREAM_REJECTED", 0},
      {"ARedirectThatWouldDropThePost",
       StrCat("method: POST, ", kCursor),
       {moved},
       "UPSTREAM_REJECTED",
       0},
      {"GoneOnTheFirstPage", kCursor, {{.status = 410}}, "UPSTREAM_REJECTED", 0},
      {"GoneLater", kCursor, {more, {.status = 410}}, "CURSOR_EXPIRED", 2},
      {"Forbidden", kCursor, {{.status = 403}}, "UPSTREAM_DENIED", 0},
      {"ForbiddenForNow", kCursor,
       std::vector<http::Response>(4, {403, {{"x-ratelimit-remaining", "0"}}}), "RATE_LIMITED", 0},
      {"Unavailable",
       kCursor,
       {{.status = 500}, {.status = 202}, {.status = 408}},
       "UPSTREAM_UNAVAILABLE",
       0},
      {"AnotherSnapshot",
       StrCat("snapshot: {from: /v}, ", kCursor),
       {Page(1, 2, R"("next":"a","v":1)"), Page(3, 3, R"("v":2)")},
       "SNAPSHOT_UNAVAILABLE",
       2},
      {"AnIgnoredFilter",
       StrCat("params: {n: {must_equal: /id}}, ", kCursor),
       {more},
       "FILTER_IGNORED",
       0,
       "query {params {key: 'n' value: '1'}}"},
      {"AMatchAfterItsPage",
       kCursor,
       {more},
       "MATCH_FOUND",
       2,
       "query {stop_when {field: 'id' op: OPERATOR_EQ values: '1'}}"},
  };
}

class Walks : public testing::TestWithParam<Walk> {};

TEST_P(Walks, StopAtTheirLastResponse) {
  const Walk& walk = GetParam();
  ScriptedScan scan(walk.source, walk.request);
  for (const http::Response& response : walk.responses) scan.Reply(response);
  EXPECT_EQ(scan.stop(), walk.stop) << scan.scan().stop().detail();
  EXPECT_EQ(scan.ids(), Ids(1, walk.admitted));
  EXPECT_EQ(scan.status().progress().requests(), std::ssize(walk.responses));
  if (walk.stop == "END_OF_COLLECTION") return;
  EXPECT_FALSE(scan.status().exhaustive());
  EXPECT_THAT(scan.status().claim(), StartsWith("Partial"));
  EXPECT_THAT(scan.report().uninspected(), Not(IsEmpty()));
}

std::string NameOfWalk(const testing::TestParamInfo<Walk>& info) { return info.param.name; }

INSTANTIATE_TEST_SUITE_P(Endings, Walks, testing::ValuesIn(Endings()), NameOfWalk);
INSTANTIATE_TEST_SUITE_P(Faults, Walks, testing::ValuesIn(Faults()), NameOfWalk);

}  // namespace
}  // namespace pagewarden
