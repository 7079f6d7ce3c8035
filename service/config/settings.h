// The configuration file, loaded and checked. docs/configuration.md describes each key.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "service/access/policy.h"
#include "service/scan/state/budget.h"
#include "service/scan/state/plan.h"
#include "service/store/options.h"

namespace pagewarden::config {

struct ListenerTls {
  std::string cert_file;
  std::string key_file;
  std::string client_ca_file;

  bool operator==(const ListenerTls&) const = default;
};

// For one statement.
struct SqlLimits {
  absl::Duration max_duration = absl::Seconds(10);  // Once its tables are loaded.
  int64_t max_memory = 256'000'000;
};

struct Settings {
  store::Address listen = {"127.0.0.1", 7420};
  std::optional<absl::Duration> max_connection_age;
  std::optional<store::Address> http_listen;
  std::string metrics_token_digest;  // Empty if /metrics is open.
  std::vector<std::string> http_hosts;
  std::vector<std::string> http_origins;
  std::optional<ListenerTls> tls;
  std::optional<store::RedisOptions> redis;
  std::string data_dir;
  store::KeyRing keys;
  absl::Duration lease = absl::Seconds(10);
  absl::Duration retention = absl::Hours(24);
  absl::Duration max_retention = absl::Hours(24 * 31);
  int64_t max_memory = int64_t{1} << 30;
  SqlLimits sql;
  absl::Duration receipt_retention = absl::Hours(24 * 30);
  v1::Budget default_budget = scan::BuiltInDefaults();
  v1::Budget ceiling = scan::BuiltInCeiling();
  access::Policy policy;
  std::map<std::string, std::shared_ptr<const source::Source>> sources;

  // What is allowed, but is probably a mistake.
  std::vector<std::string> warnings;

  // The keys that a running service cannot change, each with a digest of its value.
  std::map<std::string, std::string> fixed_at_start;
  // The files of keys and callers' tokens. A change to one calls for a reload.
  std::vector<std::string> watched_files;

  // One that is gone is null.
  scan::Sources SourcesOf(const scan::Scan& scan) const;

  scan::BudgetPolicy BudgetPolicyFor(const access::Principal& principal,
                                     const scan::Sources& scanned) const;
};

inline constexpr size_t kMaxConfigBytes = 10'000'000;

// An error is kInvalidArgument, and names the file, the line and the key.
absl::StatusOr<Settings> LoadSettings(const std::string& path);
absl::StatusOr<Settings> ParseSettings(const std::string& yaml, const std::string& path);

bool IsLoopback(string_view host);

}  // namespace pagewarden::config
