#include "tests/support/running_service.h"

#include <csignal>

namespace pagewarden {
namespace {

std::string ListeningAt(const Process& process, const std::string& door) {
  const std::string log = process.err();
  const size_t label = log.find("\"" + door + "\":\"");
  if (label == std::string::npos) return "";
  const size_t start = label + door.size() + 4;
  return log.substr(start, log.find('"', start) - start);
}

std::string AwaitAddress(Process& process) {
  Await("the service", [&] { return !process.running() || !ListeningAt(process, "grpc").empty(); });
  if (!process.running()) throw std::runtime_error("the service did not start: " + process.err());
  return ListeningAt(process, "grpc");
}

}  // namespace

RunningService::RunningService(const std::string& yaml)
    : process({PAGEWARDEN_BINARY, "serve", "--config",
               folder.Write("config.yaml", "listen: 127.0.0.1:0\n" + yaml)}),
      address(AwaitAddress(process)),
      client(address) {}

RunningService::RunningService(const HostileServer& upstream, const std::string& source_keys,
                               const std::string& yaml)
    : RunningService(
          StrCat(yaml, "\nsources: {items: ", SourceYaml(source_keys, upstream.origin()), "}")) {}

RunningService::~RunningService() {
  client = client::Client(address);  // Hangs up, so that the service need not wait for it.
  const int code = process.Stop(SIGTERM);
  EXPECT_TRUE(code == 0 || code == 128 + SIGKILL) << process.err();
}

std::string RunningService::AddressOf(const std::string& door) const {
  return ListeningAt(process, door);
}

v1::StartScanResponse RunningService::Start(const std::string& request) const {
  auto start = Proto<v1::StartScanRequest>(request);
  if (start.query().source().empty()) start.mutable_query()->set_source("items");
  return Must(client.StartScan(start));
}

Scanned RunningService::Read(const std::string& scan_id, const std::string& ref) const {
  Scanned scanned;
  v1::NextPageRequest request;
  request.set_ref(ref);
  Must(client.Read(request, [&scanned](v1::NextPageResponse& page) {
    for (const v1::ScanRecord& record : page.records()) {
      scanned.ids.push_back(record.id());
      scanned.records.push_back(record.json());
    }
    return absl::OkStatus();
  }));
  scanned.report = Report(scan_id);
  return scanned;
}

Scanned RunningService::Scan(const std::string& request) const {
  const v1::StartScanResponse scan = Start(request);
  return Read(scan.scan_id(), scan.next_ref());
}

v1::ScanReport RunningService::Report(const std::string& scan_id) const {
  return Must(client.Report(Proto<v1::ReportRequest>("scan_id: '" + scan_id + "'"))).report();
}

absl::StatusOr<v1::NextPageResponse> RunningService::Next(const std::string& ref,
                                                          const std::string& options) const {
  auto request = Proto<v1::NextPageRequest>(options);
  request.set_ref(ref);
  return client.NextPage(request);
}

TestRedis::TestRedis()
    : process_({"redis-server", "--port", "0", "--unixsocket", folder_.path() + "/socket", "--dir",
                folder_.path(), "--save", ""}) {
  folder_.Write("key", std::string(64, 'a'));
  Await("Redis", [this] { return Run({"PING"}) == "PONG\n"; });
}

std::string TestRedis::yaml() const {
  return StrCat("redis: {url: 'unix://", folder_.path(),
                "/socket'}\nkeys: [{id: k, secret: {file: ", folder_.path(), "/key}}]\n");
}

void TestRedis::Load(const std::string& path) const {
  RunCommand({"sh", "-c", R"(redis-cli -s "$0" <"$1")", folder_.path() + "/socket", path});
}

std::string TestRedis::Run(std::vector<std::string> command) const {
  command.insert(command.begin(), {"redis-cli", "--raw", "-s", folder_.path() + "/socket"});
  return RunCommand(command).out;
}

}  // namespace pagewarden
