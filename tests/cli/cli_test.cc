#include <csignal>
#include <filesystem>

#include "service/cli/conditions.h"
#include "tests/support/running_service.h"

namespace pagewarden {
namespace {

Answer Behave(const http::Request& request, int /*number*/) { return CursorPage(request); }

std::string ConfigFor(const Folder& folder, const HostileServer& upstream) {
  return folder.Write("config.yaml",
                      "sources: {items: " + SourceYaml(kCursor, upstream.origin()) + "}");
}

TEST(Cli, TheExitCodeTellsCompleteFromPartialFromMisuse) {
  const HostileServer upstream(Behave);
  const Folder folder;
  const auto scan = [config = ConfigFor(folder, upstream)](std::vector<std::string> more) {
    more.insert(more.begin(), {"scan", "items", "--config", config});
    return RunPagewarden(more);
  };
  const Finished whole = scan({"--all", "--where", "id>33", "--report", folder.path() + "/report"});
  EXPECT_EQ(whole.code, 0) << whole.err;
  EXPECT_EQ(whole.out, "{\"id\":34}\n{\"id\":35}\n");
  EXPECT_THAT(folder.Read("report"), HasSubstr("STOP_REASON_END_OF_COLLECTION"));
  const Finished partial = scan({"--max-pages", "1"});
  EXPECT_EQ(partial.code, 3);
  EXPECT_THAT(partial.err, StartsWith("Partial"));
  EXPECT_EQ(scan({"--stop-when", "id=3"}).code, 0);
  EXPECT_EQ(scan({"--aggregate", "max:id", "--aggregates-only"}).out,
            "{\"aggregate\":\"max of id\",\"value\":35}\n");
  for (const char* wrong : {"--max-pages=0", "--max-bytes=lots", "team=red", "--nonsense"})
    EXPECT_EQ(scan({wrong}).code, 2) << wrong;
}

TEST(Cli, ARecordIsOneLineAndAFailedWriteIsAFailure) {
  const HostileServer upstream([](const http::Request&, int) {
    return Answer{"{\"data\": [{\r\n \"id\": 1.0,\n \"a\": \"x y\"}]}"};
  });
  const Folder folder;
  const std::string config = ConfigFor(folder, upstream);
  EXPECT_EQ(RunPagewarden({"scan", "items", "--config", config}).out,
            "{\"id\":1.0,\"a\":\"x y\"}\n");
  EXPECT_EQ(RunCommand({"sh", "-c", R"("$0" scan items --config "$1" >/dev/full)",
                        PAGEWARDEN_BINARY, config})
                .code,
            1);
}

TEST(Cli, AScanIsResumedAndWorkedThroughOnAServer) {
  const HostileServer upstream(Behave);
  const RunningService service(upstream,
                               StrCat("description: Things, consistency: stable, ", kCursor));
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--server", service.address});
    return RunPagewarden(words);
  };
  EXPECT_THAT(run({"sources"}).out, StartsWith("items: Things"));
  const std::string err = run({"scan", "items", "--max-records", "34"}).err;
  const std::string id = err.substr(err.rfind("Scan: ") + 6, 24);
  EXPECT_EQ(run({"resume", id, "--all", "--purpose", "the rest"}).out, "{\"id\":35}\n");
  EXPECT_THAT(run({"report", id}).out, StartsWith("Inspected all 35 records"));
  EXPECT_THAT(run({"journal", id}).out, HasSubstr("resumed after RECORD_LIMIT_EXCEEDED: the rest"));
  EXPECT_EQ(run({"records", id, "7"}).out, "{\"id\":7}\n");
  EXPECT_THAT(run({"cancel", id}).out, StartsWith("Inspected all"));

  const std::string list = run({"worklist", "seal", id, "--job", "tidy"}).out.substr(0, 24);
  const json::Document item = Must(json::Document::Parse(run({"worklist", "claim", list}).out));
  EXPECT_EQ(run({"worklist", "receipt", list, "1", "Done", "--claim-token",
                 std::string(item.root()["claim_token"].text())})
                .code,
            0);
  EXPECT_THAT(run({"worklist", "show", list}).out, HasSubstr("34 waiting, 1 done"));
}

TEST(Cli, ThePrivateRedisLeavesNothingBehind) {
  for (const int signal : {SIGKILL, SIGINT}) {
    const HostileServer upstream([](const http::Request&, int) {
      return Answer{.body = "{}", .trick = Answer::Trick::kStall};
    });
    const Folder folder;
    const Folder temporary;
    Process scan({"env", "TMPDIR=" + temporary.path(), PAGEWARDEN_BINARY, "scan", "items",
                  "--config", ConfigFor(folder, upstream)});
    Await("the request", [&] { return !upstream.log().empty(); });
    ASSERT_FALSE(std::filesystem::is_empty(temporary.path()));
    scan.Stop(signal);
    // The folder goes only after Redis has exited.
    Await("the clean-up", [&] { return std::filesystem::is_empty(temporary.path()); });
  }
}

TEST(Cli, ATakenPortIsAnError) {
  const HostileServer upstream(Behave);
  const RunningService service(upstream, kCursor);
  const Finished second =
      RunPagewarden({"serve", "--config",
                     service.folder.Write("2.yaml", "sources: {}\nlisten: " + service.address)});
  EXPECT_EQ(second.code, 1);
  EXPECT_THAT(second.err, HasSubstr("cannot listen on " + service.address));
}

TEST(Cli, TheDemoShowsEachStory) {
  const Finished demo = RunPagewarden({"demo"});
  EXPECT_EQ(demo.code, 0) << demo.err;
  for (const char* sign :
       {"Partial (PAGE_LIMIT_EXCEEDED)", "Inspected all 230", "3 pages in 4 requests",
        "Partial (CURSOR_REPEATED)", "Inactive: 17, 34, 68", "Inactive: 17, 34, 51"}) {
    EXPECT_THAT(demo.out, HasSubstr(sign));
  }
}

TEST(Cli, ConditionsReadAsTheyAreTyped) {
  for (const auto& [text, condition] : std::vector<std::pair<std::string, std::string>>{
           {"a.b = 'x = y'", "field: 'a.b' op: OPERATOR_EQ values: 'x = y'"},
           {"n!=3", "field: 'n' op: OPERATOR_EQ values: '3' negate: true"},
           {"title=lost in space", "field: 'title' op: OPERATOR_EQ values: 'lost in space'"},
           {"NOT tag in a, b", "field: 'tag' op: OPERATOR_IN values: ['a', 'b'] negate: true"},
           {"owner exists", "field: 'owner' op: OPERATOR_EXISTS"}}) {
    EXPECT_EQ(Must(cli::ParseCondition(text)).DebugString(),
              Proto<v1::Condition>(condition).DebugString());
  }
  EXPECT_FALSE(cli::ParseCondition("active").ok());
}

TEST(Cli, OrJoinsWholeConditionsAndIsOtherwiseDoubted) {
  for (const char* text : {"name = a or name = b", "name=a || name='b'"}) {
    const v1::Condition either = Must(cli::ParseCondition(text));
    ASSERT_EQ(either.any_of_size(), 2) << text;
    EXPECT_EQ(either.any_of(1).values(0), "b");
    EXPECT_EQ(cli::DoubtAbout(text, either), "");
  }
  for (const char* text :
       {"a = 1 and b = 2", "a = 1 && b = 2", "a = 1 or b = 2 or 3", "(a = 1 or b = 2)"}) {
    EXPECT_FALSE(cli::ParseCondition(text).ok()) << text;
  }
  for (const auto& [text, is_doubted] :
       {std::pair("name = a or b", true), std::pair("name = 'a or b'", false)}) {
    const v1::Condition literal = Must(cli::ParseCondition(text));
    EXPECT_EQ(literal.values(0), "a or b");
    EXPECT_EQ(!cli::DoubtAbout(text, literal).empty(), is_doubted) << text;
  }
}

}  // namespace
}  // namespace pagewarden
