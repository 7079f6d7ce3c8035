// tests/clients/scenarios.md, in C++.
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "pagewarden/client.h"

absl::Status PrintProjects(const pagewarden::client::Client& client);

namespace pagewarden::client {
namespace {

std::string Variable(const std::string& name) {
  return std::getenv(("PAGEWARDEN_TEST_" + name).c_str());
}

Client Connect(const std::string& token = Variable("AGENT_TOKEN"),
               const std::string& address = "ADDRESS") {
  std::stringstream roots;
  roots << std::ifstream(Variable("CA_FILE")).rdbuf();
  return Client(Variable(address), {.token = token, .ca_pem = roots.str()});
}

// Becomes whichever message is wanted.
struct Text {
  template <typename Message>
  operator Message() const {  // NOLINT(google-explicit-constructor)
    Message message;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
    return message;
  }
  std::string text;
};

struct Reading {
  std::string ids;
  v1::ScanStatus status;
};

Reading ReadFrom(const Client& client, const std::string& ref) {
  Reading reading;
  reading.status = client
                       .Read(Text{"ref: '" + ref + "'"},
                             [&](v1::NextPageResponse& page) {
                               for (const v1::ScanRecord& record : page.records())
                                 reading.ids += record.id() + " ";
                               return absl::OkStatus();
                             })
                       .value();
  return reading;
}

TEST(Client, TheReadmesExampleRuns) { EXPECT_TRUE(PrintProjects(Connect()).ok()); }

TEST(Client, CollectsAllOrSaysWhyNot) {
  EXPECT_EQ(Connect().CollectAll(Text{"query {source: 'projects'}"}).value().size(), 25);
  const auto stopped = PartialScanOf(
      Connect().CollectAll(Text{"query {source: 'projects'} budget {max_pages: 2}"}).status());
  EXPECT_EQ(stopped.value().records.size(), 20);
  EXPECT_EQ(stopped->report.status().stop().reason(), v1::STOP_REASON_PAGE_LIMIT_EXCEEDED);
  const auto unproven =
      PartialScanOf(Connect().CollectAll(Text{"query {source: 'unproven'}"}).status());
  EXPECT_EQ(unproven.value().records.size(), 25);
  EXPECT_EQ(unproven->report.status().completion(), v1::COMPLETION_COMPLETE);
}

TEST(Client, IteratesReportsAndResumes) {
  const Client client = Connect();
  const auto scan = client
                        .StartScan(Text{"query {source: 'projects' page_size: 2 params {key: "
                                        "'state' value: 'archived'}} budget {max_pages: 1}"})
                        .value();
  const std::string about = "scan_id: '" + scan.scan_id() + "' ";
  EXPECT_EQ(ReadFrom(client, scan.next_ref()).ids, "5 10 ");
  ASSERT_TRUE(client.ResumeScan(Text{about + "budget {max_pages: 10} purpose: 'the rest'"}).ok());
  const Reading rest = ReadFrom(client, client.Report(Text{about}).value().report().unread_ref());
  EXPECT_EQ(rest.ids, "15 20 25 ");
  EXPECT_TRUE(rest.status.exhaustive());
  EXPECT_EQ(client.Report(Text{about}).value().report().status().progress().pages(), 3);
}

TEST(Client, RecordsCountAsReadOnlyOnceTheyWereHandled) {
  const Client client = Connect();
  const auto scan = client.StartScan(Text{"query {source: 'projects'}"}).value();
  const auto unread = [&] {
    return client.Report(Text{"scan_id: '" + scan.scan_id() + "'"}).value().report().unread_ref();
  };
  const auto broken =
      client.Read(Text{"ref: '" + scan.next_ref() + "'"}, [](v1::NextPageResponse& page) {
        return page.next_ref().empty() ? absl::CancelledError() : absl::OkStatus();
      });
  EXPECT_TRUE(absl::IsCancelled(broken.status()));
  EXPECT_EQ(client.NextPage(Text{"ref: '" + unread() + "'"}).value().records_repeated(), 5);
  EXPECT_EQ(ReadFrom(client, unread()).ids, "21 22 23 24 25 ");
  EXPECT_EQ(ReadFrom(client, unread()).ids, "");
}

TEST(Client, ErrorsHaveAReason) {
  const auto reason = [](const Client& client, const std::string& query) {
    return ReasonOf(client.StartScan(Text{"query {" + query + "}"}).status());
  };
  EXPECT_EQ(reason(Connect(), "source: 'missing'"), v1::ERROR_REASON_SOURCE_NOT_FOUND);
  EXPECT_EQ(reason(Connect(), "source: 'projects' params {key: 'state' value: 'wrong'}"),
            v1::ERROR_REASON_INVALID_REQUEST);
  EXPECT_EQ(reason(Connect(), "source: 'unproven' min_evidence: EVIDENCE_SNAPSHOT"),
            v1::ERROR_REASON_SNAPSHOT_UNAVAILABLE);
  EXPECT_EQ(reason(Connect("wrong"), "source: 'projects'"), v1::ERROR_REASON_UNAUTHENTICATED);

  const Client limited = Connect(Variable("LIMITED_TOKEN"));
  EXPECT_TRUE(PartialScanOf(limited.CollectAll(Text{"query {source: 'projects'}"}).status()));
  EXPECT_GT(RetryDelayOf(limited.StartScan(Text{"query {source: 'projects'}"}).status()),
            absl::ZeroDuration());
}

TEST(Client, LargeIntegersKeepTheirDigits) {
  const v1::ScanRecord record =
      Connect().CollectAll(Text{"query {source: 'numbers'}"}).value().at(1);
  EXPECT_EQ(record.id(), "18446744073709551617");
  EXPECT_NE(record.json().find(record.id()), record.json().rfind(record.id()));
}

TEST(Client, ALostConnectionLosesNoRecord) {
  const auto records =
      Connect(Variable("AGENT_TOKEN"), "RELAY_ADDRESS")
          .CollectAll(Text{"query {source: 'cut' params {key: 'key' value: 'cpp'}}"})
          .value();
  ASSERT_EQ(records.size(), 25);
  for (int i = 0; i < 25; ++i) EXPECT_EQ(records[i].id(), std::to_string(i + 1));
  EXPECT_NE(records.back().json().find("cuts"), std::string::npos);
}

TEST(Client, WorksThroughAnApprovedWorklist) {
  const Client client = Connect();
  const auto scan =
      client.StartScan(Text{"query {source: 'projects'} budget {max_pages: 1}"}).value();
  ReadFrom(client, scan.next_ref());
  const Text list{"worklist_id: '" +
                  client.SealWorklist(Text{"job: 'cpp' scan_id: '" + scan.scan_id() + "'"})
                      .value()
                      .worklist()
                      .worklist_id() +
                  "'"};
  int acted = 0;
  const auto act = [&acted](const v1::Item&) {
    ++acted;
    return v1::OUTCOME_DONE;
  };
  EXPECT_EQ(ReasonOf(client.WorkThrough(list, act).status()), v1::ERROR_REASON_APPROVAL_REQUIRED);
  const Client approver = Connect(Variable("APPROVER_TOKEN"));
  const auto waiting = [&approver] {
    return approver.ListWorklists(Text{"awaits_approval: true"}).value().total_size();
  };
  const int before = waiting();
  EXPECT_FALSE(approver.ApproveWorklist(list).value().already_approved());
  EXPECT_TRUE(approver.ApproveWorklist(list).value().already_approved());
  EXPECT_EQ(waiting(), before - 1);
  EXPECT_EQ(client.WorkThrough(list, act).value().done(), 10);
  EXPECT_EQ(acted, 10);
}

TEST(Client, ADeniedChildIsAGapUntilAResume) {
  const Client client = Connect();
  const auto partial = PartialScanOf(
      client
          .CollectAll(Text{"query {source: 'repos' params {key: 'key' value: 'cpp'} across: 'orgs' "
                           "with: 'protections' where {field: '_with.protections' op: "
                           "OPERATOR_EMPTY}} budget {max_pages: 50}"})
          .status());
  EXPECT_EQ(partial.value().records.size(), 2);
  EXPECT_EQ(partial->report.status().stop().reason(), v1::STOP_REASON_INCOMPLETE_COVERAGE);
  const Text about{"scan_id: '" + partial->report.scan_id() + "'"};
  const v1::ListGapsResponse listed = client.ListGaps(about).value();
  ASSERT_EQ(listed.gaps_size(), 1);
  EXPECT_EQ(listed.gaps(0).params().at("repo"), "vault");

  ASSERT_TRUE(client.ResumeScan(about).ok());
  const Reading rest = ReadFrom(client, partial->report.unread_ref());
  EXPECT_EQ(rest.ids, "3 ");
  EXPECT_TRUE(rest.status.exhaustive());
}

TEST(Client, KeepsTheRecordsOfEachWalk) {
  const Client client = Connect();
  const Text hooks{"query {source: 'hooks' across: ['repos', 'orgs']} budget {max_pages: 50}"};
  EXPECT_EQ(client.CollectAll(hooks).value().size(), 8);

  const auto scan = client.StartScan(hooks).value();
  ReadFrom(client, scan.next_ref());
  const auto sealed =
      client.SealWorklist(Text{"job: 'cpp' scan_id: '" + scan.scan_id() + "'"}).value();
  std::set<std::string> acted;
  const auto act = [&acted](const v1::Item& item) {
    acted.insert(item.params().at("repo") + "-" + item.id());
    return v1::OUTCOME_DONE;
  };
  const Text list{"worklist_id: '" + sealed.worklist().worklist_id() + "'"};
  EXPECT_EQ(client.WorkThrough(list, act).value().done(), 8);
  EXPECT_EQ(acted.size(), 8);
}

TEST(Client, SqlReturnsEveryRow) {
  const v1::Answer answer =
      Connect()
          .Sql(Text{"sql: 'select a.id from projects a, projects b, projects c where c.id < 5'"})
          .value();
  EXPECT_TRUE(answer.exhaustive());
  EXPECT_EQ(answer.rows_size(), 2500);
  EXPECT_EQ(answer.next_ref(), "");
}

TEST(Client, SqlWaitsForItsTables) {
  const v1::Answer answer =
      Connect().Sql(Text{"sql: 'select id from slow' max_wait {nanos: 1000000}"}).value();
  EXPECT_EQ(answer.rows_size(), 25);
}

TEST(Client, DiffsByLabel) {
  const Client client = Connect();
  const Text labelled{"query {source: 'projects'} label: 'cpp' keep {seconds: 3600}"};
  ASSERT_TRUE(client.CollectAll(labelled).ok());
  ASSERT_TRUE(client.CollectAll(labelled).ok());
  const v1::Answer answer = client.Diff("cpp~1", "cpp").value();
  EXPECT_TRUE(answer.exhaustive());
  EXPECT_EQ(answer.changes().unchanged(), 25);
}

TEST(Client, SearchesAndDescribesSources) {
  const Client client = Connect();
  EXPECT_EQ(client.ListSources(Text{"search: 'HOOKS'"}).value().sources_size(), 1);
  EXPECT_EQ(client.DescribeSource(Text{"source: 'projects'"}).value().fields_size(), 3);
}

TEST(Client, ActsForAnEndUser) {
  const Client host = Connect();
  const Client first = host.ForEndUser("first", {{"personal", "token-1"}});
  const Client second = host.ForEndUser("second", {{"personal", "token-2"}});
  const Text personal{"query {source: 'personal'} label: 'mine'"};
  const Text mine{"scan_id: 'mine'"};
  EXPECT_EQ(first.CollectAll(personal).value().at(0).id(), "token-1");
  EXPECT_TRUE(first.Report(mine).ok());
  EXPECT_EQ(ReasonOf(second.Report(mine).status()), v1::ERROR_REASON_SCAN_NOT_FOUND);
  EXPECT_EQ(second.CollectAll(personal).value().at(0).id(), "token-2");
  EXPECT_FALSE(host.CollectAll(personal).ok());
}

TEST(Client, FindsAndCountsScansAndIsToldOfALateCancel) {
  const Client client = Connect();
  const auto scan = client.StartScan(Text{"query {source: 'projects'}"}).value();
  const Text about{"scan_id: '" + scan.scan_id() + "'"};
  EXPECT_FALSE(client.CancelScan(about).value().already_stopped());
  EXPECT_TRUE(client.CancelScan(about).value().already_stopped());
  const auto partial = client.ListScans(Text{"verdict: VERDICT_PARTIAL"}).value();
  EXPECT_EQ(partial.scans(0).scan_id(), scan.scan_id());
  EXPECT_EQ(client.CountScans({}).value().all().partial(), partial.scans_size());
}

TEST(Client, ListsAndWatches) {
  const Client client = Connect();
  const auto scan = client.StartScan(Text{"query {source: 'slow'} background: true"}).value();
  EXPECT_EQ(client.ListScans(Text{"page_size: 1 source: 'slow'"}).value().scans(0).scan_id(),
            scan.scan_id());
  v1::ScanStatus last;
  EXPECT_TRUE(client
                  .WatchScan(Text{"scan_id: '" + scan.scan_id() + "'"},
                             [&last](const v1::ScanStatus& status) {
                               last = status;
                               return true;
                             })
                  .ok());
  EXPECT_TRUE(last.exhaustive());
}

}  // namespace
}  // namespace pagewarden::client
