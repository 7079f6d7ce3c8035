#include "service/config/settings.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "service/base/digest.h"
#include "service/config/providers.h"
#include "service/config/sections.h"
#include "service/io/system.h"

namespace pagewarden::config {
namespace {

void ReadKeys(const Node& node, Settings& settings) {
  for (const Node* item : node.Items()) {
    const Section key(*item, {"id", "secret"});
    const std::string& id = key["id"].Text();
    if (id.empty() || std::ranges::count(settings.keys, id, &store::Key::id) > 0) {
      key["id"].Fail("must be a name that no other key has");
    }
    const std::string hex = ReadWatchedSecret(key["secret"], settings);
    if (hex.size() != 64 || !std::ranges::all_of(hex, absl::ascii_isxdigit)) {
      key["secret"].Fail("must be 64 hex digits; make one with: openssl rand -hex 32");
    }
    settings.keys.push_back({id, absl::HexStringToBytes(hex)});
  }
  if (settings.keys.empty()) node.Fail("must list at least one key");
}

void ReadStore(const Section& root, Settings& settings) {
  if (const Node* keys = root.Find("keys")) ReadKeys(*keys, settings);
  if (const Node* folder = root.Find("data_dir")) settings.data_dir = ReadPath(*folder);
  if (const Node* redis = root.Find("redis")) {
    settings.redis = ReadRedis(*redis);
    if (settings.keys.empty()) redis->Fail("needs keys, to seal the cursors that it stores");
    if (!settings.data_dir.empty())
      root["data_dir"].Fail("is for the private Redis; leave out it or redis");
  }
  root.Read("lease", settings.lease);
  if (settings.lease < absl::Milliseconds(100)) root["lease"].Fail("must be at least 100ms");
  root.Read("retention", settings.retention);
  settings.max_retention = std::max(settings.max_retention, settings.retention);
  root.Read("max_retention", settings.max_retention);
  if (settings.max_retention < settings.retention)
    root["max_retention"].Fail("must be at least retention");
  root.Read("receipt_retention", settings.receipt_retention);
}

ListenerTls ReadListenerTls(const Node& node) {
  const Section section(node, {"cert_file", "key_file", "client_ca_file"});
  ListenerTls tls{ReadExistingPath(section["cert_file"]), ReadExistingPath(section["key_file"])};
  if (const Node* file = section.Find("client_ca_file"))
    tls.client_ca_file = ReadExistingPath(*file);
  return tls;
}

void ReadHttp(const Section& root, Settings& settings) {
  if (const Node* address = root.Find("http_listen")) settings.http_listen = ReadAddress(*address);
  if (const Node* token = root.Find("metrics_token"))
    settings.metrics_token_digest = Digest({ReadWatchedSecret(*token, settings)});
  if (const Node* hosts = root.Find("http_hosts")) {
    for (const Node* host : hosts->Items()) {
      if (host->Text().find_first_of(":/") != std::string::npos &&
          !absl::EndsWith(host->Text(), "]"))
        host->Fail("must be a host's name, with no scheme or port");
      settings.http_hosts.push_back(absl::AsciiStrToLower(host->Text()));
    }
  }
  if (const Node* origins = root.Find("http_origins")) {
    for (const Node* origin : origins->Items())
      settings.http_origins.push_back(ReadUrl(*origin).origin);
  }
}

Settings ReadSettings(const Node& node) {
  const Section root(node, {"listen",        "max_connection_age",
                            "http_listen",   "http_hosts",
                            "http_origins",  "metrics_token",
                            "tls",           "redis",
                            "data_dir",      "keys",
                            "lease",         "retention",
                            "max_retention", "receipt_retention",
                            "sql",           "budget",
                            "principals",    "tenants",
                            "issuers",       "sources",
                            "providers",     "max_memory"});
  Settings settings;
  if (const Node* listen = root.Find("listen")) settings.listen = ReadAddress(*listen);
  if (const Node* node = root.Find("max_connection_age")) {
    absl::Duration& age = settings.max_connection_age.emplace();
    root.Read("max_connection_age", age);
    if (age < absl::Seconds(1) || age > absl::Hours(24)) node->Fail("must be from 1s to 24h");
  }
  ReadHttp(root, settings);
  if (const Node* tls = root.Find("tls")) settings.tls = ReadListenerTls(*tls);
  ReadStore(root, settings);
  const Node* memory = root.Find("max_memory");
  settings.max_memory =
      memory != nullptr ? memory->Bytes() : io::MemoryLimit().value_or(settings.max_memory);
  if (memory != nullptr && settings.max_memory < 64'000'000) memory->Fail("must be at least 64MB");
  if (const Node* member = root.Find("sql")) {
    const Section sql(*member, {"max_duration", "max_memory"});
    sql.Read("max_duration", settings.sql.max_duration);
    if (const Node* bytes = sql.Find("max_memory")) settings.sql.max_memory = bytes->Bytes();
  }
  if (const Node* member = root.Find("budget")) {
    const Section budget(*member, {"default", "ceiling"});
    if (const Node* limits = budget.Find("default")) ReadBudget(*limits, settings.default_budget);
    if (const Node* limits = budget.Find("ceiling")) ReadBudget(*limits, settings.ceiling);
  }
  std::map<std::string, source::Source> sources;
  Expanded expanded = ExpandProviders(root);
  settings.watched_files.insert(settings.watched_files.end(), expanded.files.begin(),
                                expanded.files.end());
  for (const Node& source : expanded.sources.Members()) sources[source.key] = ReadSource(source);
  LinkSources(expanded.sources, sources);
  for (auto& [name, source] : sources) {
    source.provider = expanded.provider_of[name];
    settings.sources[name] = std::make_shared<source::Source>(std::move(source));
  }
  ReadPolicy(root, settings);
  for (const char* key : {"listen", "http_listen"}) {
    const Node* address = root.Find(key);
    if (address == nullptr || !settings.policy.is_local() || IsLoopback(ReadAddress(*address).host))
      continue;
    address->Fail(
        "must be on loopback unless there are principals: anyone who could reach it would scan "
        "with the service's credentials");
  }
  for (const char* key :
       {"listen", "max_connection_age", "http_listen", "tls", "redis", "data_dir", "max_memory"}) {
    const Node* member = root.Find(key);
    settings.fixed_at_start[key] = member != nullptr ? HexDigest({member->Json(true)}) : "";
  }
  return settings;
}

}  // namespace

scan::Sources Settings::SourcesOf(const scan::Scan& scan) const {
  scan::Sources found;
  for (const scan::Terms& terms : scan.terms()) {
    const auto source = sources.find(terms.source());
    found.push_back(source == sources.end() ? nullptr : source->second);
  }
  return found;
}

scan::BudgetPolicy Settings::BudgetPolicyFor(const access::Principal& principal,
                                             const scan::Sources& scanned) const {
  scan::BudgetPolicy budgets{default_budget,
                             {{"service", ceiling},
                              {"tenant", policy.TenantOf(principal).limits.ceiling},
                              {"principal", principal.limits.ceiling}}};
  for (const auto& source : scanned) budgets.ceilings.push_back({"source", source->ceiling});
  budgets.max_retention = max_retention;
  return budgets;
}

std::string ReadWatchedSecret(const Node& node, Settings& settings) {
  const source::Secret secret = ReadSecret(node);
  if (secret.kind == source::Secret::Kind::kFile) settings.watched_files.push_back(secret.name);
  return io::ReadSecret(secret).value_or("");
}

absl::StatusOr<Settings> LoadSettings(const std::string& path) {
  const auto yaml = io::ReadFile(path, kMaxConfigBytes);
  if (!yaml.ok()) return absl::InvalidArgumentError(yaml.status().message());
  return ParseSettings(*yaml, path);
}

absl::StatusOr<Settings> ParseSettings(const std::string& yaml, const std::string& path) {
  try {
    return ReadSettings(Node::Parse(yaml, path));
  } catch (const ConfigError& error) {
    return absl::InvalidArgumentError(error.what());
  }
}

bool IsLoopback(string_view host) {
  static const RE2 kLoopback(R"((?i)localhost|127(\.\d{1,3}){3}|::1|\[::1\])");
  return RE2::FullMatch(std::string(host), kLoopback);
}

}  // namespace pagewarden::config
