// The built program, serving on a free port with a real Redis.
#pragma once

#include "pagewarden/client.h"
#include "tests/support/hostile_server.h"
#include "tests/support/process.h"
#include "tests/support/values.h"

namespace pagewarden {

struct Scanned {
  std::vector<std::string> ids;
  std::vector<std::string> records;
  v1::ScanReport report;

  std::string stop() const { return NameOf(report.status().stop().reason()); }
};

class RunningService {
 public:
  // `yaml` is the configuration, less `listen`.
  explicit RunningService(const std::string& yaml);
  // With the one source "items" on that server.
  RunningService(const HostileServer& upstream, const std::string& source_keys,
                 const std::string& yaml = "");
  // Expects a clean exit, which under the sanitizers also means no leak.
  ~RunningService();

  // `request` is in text format; its source is "items".
  v1::StartScanResponse Start(const std::string& request = "") const;
  Scanned Read(const std::string& scan_id, const std::string& ref) const;
  Scanned Scan(const std::string& request = "") const;
  v1::ScanReport Report(const std::string& scan_id) const;
  absl::StatusOr<v1::NextPageResponse> Next(const std::string& ref,
                                            const std::string& options = "") const;

  // The address that the "listening" line of the log gives for a front door.
  std::string AddressOf(const std::string& door) const;

  Folder folder;
  Process process;
  std::string address;
  client::Client client;
};

// A redis-server on a Unix socket, for tests that look into it.
class TestRedis {
 public:
  TestRedis();

  // The `redis` and `keys` of a configuration.
  std::string yaml() const;
  std::string Run(std::vector<std::string> command) const;
  // Runs a file of commands, one a line.
  void Load(const std::string& path) const;

 private:
  Folder folder_;
  Process process_;
};

}  // namespace pagewarden
