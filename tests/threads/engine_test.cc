// Everything that crosses threads, less gRPC, whose library is not instrumented. It is a program of
// its own so that `./dev tsan` can run it under ThreadSanitizer.
#include <gtest/gtest.h>

#include <cstring>
#include <thread>

#include "service/api/http_door.h"
#include "service/api/methods.h"
#include "service/cli/sample_api.h"
#include "service/io/log.h"
#include "service/io/metrics.h"
#include "service/store/private_redis.h"

namespace pagewarden {
namespace {

constexpr int kLargePages = 3;
constexpr int kRecordsInLargePage = 300;

// Pages that are large enough to go to a worker.
Task<io::Answer> LargePage(const io::Visit& visit) {
  const int page = std::stoi(visit.request.url.query.substr(std::strlen("page=")));
  std::vector<std::string> records;
  for (int i = 0; i < kRecordsInLargePage && page <= kLargePages; ++i)
    records.push_back(
        StrCat(R"({"id":")", page, "-", i, R"(","text":")", std::string(500, 'x'), R"("})"));
  co_return io::Answer{{.body = StrCat("[", absl::StrJoin(records, ","), "]")}};
}

class Threads : public testing::Test {
 protected:
  Threads() {
    settings_.sources["large"] =
        config::ParseSettings(
            StrCat("sources: {large: {url: 'http://127.0.0.1:", large_pages_->port(),
                   "/', records: '', pagination: {style: page, to: page}}}"),
            "test")
            .value()
            .sources.at("large");
    settings_.keys = {redis_->key()};
    settings_.http_listen = {"127.0.0.1", 0};
    engine_ = std::make_unique<engine::Engine>(loop_, settings_, redis_->options());
    door_ = api::OpenHttpDoor(*engine_, settings_).value();
    loop_.Spawn(engine_->runners.Tend(/*adopts=*/true));
  }

  ~Threads() override {
    loop_.Run(Close());
    loop_.Join();
  }

  // As a front door's own thread does it.
  template <typename Response>
  Response Call(string_view method, const api::Message& request, const api::Peer& peer = {}) {
    Response response;
    loop_.Run(Invoke(method, peer, request, response));
    return response;
  }

  v1::StartScanResponse Start(const std::string& source, bool background) {
    v1::StartScanRequest request;
    request.mutable_query()->set_source(source);
    request.mutable_budget()->set_max_records(1000);
    request.set_background(background);
    return Call<v1::StartScanResponse>("StartScan", request);
  }

  int Count(const std::string& source, bool background) {
    v1::NextPageRequest request;
    request.set_ref(Start(source, background).next_ref());
    int records = 0;
    while (!request.ref().empty()) {
      const auto page = Call<v1::NextPageResponse>("NextPage", request);
      records += page.records_size();
      request.set_ref(page.next_ref());
    }
    return records;
  }

  Task<> Reload() {
    engine_->settings = std::make_shared<config::Settings>(settings_);
    co_return;
  }

  // From another loop.
  Task<> Scrape(io::Loop& loop) {
    upstream::HttpClient client(loop);
    const Url url = Url::Parse(StrCat("http://127.0.0.1:", door_->port(), "/metrics")).value();
    const auto fetched = co_await client.Fetch({{.url = url}, absl::Seconds(30), 1'000'000}, {});
    EXPECT_TRUE(absl::StrContains(fetched.response.body, "pagewarden_ready"));
    client.Close();
  }

  cli::SampleApi sample_;
  config::Settings settings_ = sample_.Start().value();
  std::unique_ptr<store::PrivateRedis> redis_ = store::PrivateRedis::Start("").value();
  io::Loop loop_;
  std::shared_ptr<io::HttpServer> large_pages_ =
      io::HttpServer::Listen(loop_, {.host = "127.0.0.1"}, LargePage).value();
  std::unique_ptr<engine::Engine> engine_;
  std::shared_ptr<io::HttpServer> door_;

 private:
  Task<> Invoke(string_view method, const api::Peer& peer, const api::Message& request,
                api::Message& response) {
    const absl::Status status =
        co_await api::Invoke(*engine_, *api::FindMethod(method), peer, request, response);
    EXPECT_TRUE(status.ok()) << status;
  }

  Task<> Close() {
    co_await engine_->runners.Drain(absl::ZeroDuration());
    co_await door_->Close();
    engine_->http.Close();
    co_await large_pages_->Close();
    engine_->redis.Close();
  }
};

TEST_F(Threads, CallsHangupsReloadsAndScrapesComeFromAnyThread) {
  std::vector<std::jthread> threads;
  for (const bool background : {false, true, false, true}) {
    threads.emplace_back([this, background] {
      for (int i = 0; i < 10; ++i) EXPECT_EQ(Count("projects", background), 230);
    });
  }
  threads.emplace_back([this] {
    v1::NextPageRequest request;
    request.set_ref(Start("orders", /*background=*/false).next_ref());
    request.set_min_records(1000);
    const api::Peer peer;
    const std::jthread leaver([&peer] { *peer.hangup = true; });
    EXPECT_FALSE(Call<v1::NextPageResponse>("NextPage", request, peer).next_ref().empty());
  });
  for (int i = 0; i < 20; ++i) {
    loop_.Run(Reload());
    metrics::Reloaded(/*accepted=*/true);
    io::LogInfo("configuration reloaded");
    io::Loop scraper;
    scraper.Run(Scrape(scraper));
  }
}

TEST_F(Threads, WorkersJudgePagesWhileTheLoopServesCalls) {
  std::vector<std::jthread> threads;
  for (const bool background : {false, true, false, true}) {
    threads.emplace_back([this, background] {
      for (int i = 0; i < 3; ++i)
        EXPECT_EQ(Count("large", background), kLargePages * kRecordsInLargePage);
    });
  }
  for (int i = 0; i < 20; ++i) {
    v1::CancelScanRequest request;
    request.set_scan_id(Start("large", /*background=*/true).scan_id());
    loop_.Run(io::Sleep(absl::Milliseconds(i)));
    loop_.Run(Reload());
    Call<v1::CancelScanResponse>("CancelScan", request);
  }
}

}  // namespace
}  // namespace pagewarden
