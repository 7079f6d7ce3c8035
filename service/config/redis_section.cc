#include <re2/re2.h>

#include "service/config/sections.h"
#include "service/io/system.h"

namespace pagewarden::config {
namespace {

using store::RedisOptions;

void ReadLogin(const Section& section, store::Login& login) {
  section.Read("username", login.username);
  if (const Node* password = section.Find("password")) login.password = ReadSecret(*password);
  if (!login.username.empty() && !login.password) std::ignore = section["password"];
}

// Errors do not quote the URL, which may hold a password.
void ReadRedisUrl(const Node& node, RedisOptions& options) {
  static const RE2 kSocket("(?i)unix://(/.+)");
  static const RE2 kTcp(
      R"((?i)redis(s?)://(?:([^:@/]*):([^/]*)@)?(?:\[([^\]]+)\]|([^:@/\s]+))(?::(\d{1,5}))?(?:/(\d{0,4}))?)");
  std::string text = node.scalar;
  if (node.is_map()) {
    text = io::ReadSecret(ReadSecret(node)).value_or("");
  }
  store::Address& address = options.addresses.emplace_back();
  if (RE2::FullMatch(text, kSocket, &address.host)) return;

  std::string secure;
  std::string password;
  std::string ipv6;
  std::string port;
  std::string database;
  if (!RE2::FullMatch(text, kTcp, &secure, &options.login.username, &password, &ipv6, &address.host,
                      &port, &database)) {
    node.Fail("must be redis://HOST[:PORT][/DB], rediss:// for TLS, or unix:///PATH");
  }
  address.host += ipv6;
  address.port = port.empty() ? 6379 : std::stoi(port);
  if (address.port < 1 || address.port > 65535) node.Fail("has a port that is not from 1 to 65535");
  options.database = database.empty() ? 0 : std::stoi(database);
  options.login.username = PercentDecode(options.login.username);
  if (!password.empty())
    options.login.password = {source::Secret::Kind::kLiteral, PercentDecode(password)};
  if (!secure.empty()) options.tls.emplace();
}

void ReadAddresses(const Node& node, RedisOptions& options) {
  for (const Node* address : node.Items()) {
    options.addresses.push_back(ReadAddress(*address));
    if (options.addresses.back().port == 0) address->Fail("needs a port above 0");
  }
  if (options.addresses.empty()) node.Fail("must list at least one HOST:PORT");
}

}  // namespace

RedisOptions ReadRedis(const Node& node) {
  const Section section(
      node, {"url", "sentinel", "cluster", "username", "password", "tls", "timeout", "wait"});
  RedisOptions options;
  int modes = 0;
  if (const Node* url = section.Find("url")) {
    ++modes;
    ReadRedisUrl(*url, options);
  }
  if (const Node* member = section.Find("sentinel")) {
    ++modes;
    const Section sentinel(*member, {"addresses", "primary", "username", "password"});
    options.mode = RedisOptions::Mode::kSentinel;
    options.primary_name = sentinel["primary"].Text();
    ReadAddresses(sentinel["addresses"], options);
    ReadLogin(sentinel, options.sentinel_login);
  }
  if (const Node* member = section.Find("cluster")) {
    ++modes;
    options.mode = RedisOptions::Mode::kCluster;
    ReadAddresses(Section(*member, {"addresses"})["addresses"], options);
  }
  if (modes != 1) node.Fail("must have one of url, sentinel and cluster");

  ReadLogin(section, options.login);
  if (section.Find("tls") != nullptr) options.tls = ReadRoute(section);
  section.Read("timeout", options.timeout);
  if (const Node* member = section.Find("wait")) {
    const Section wait(*member, {"replicas", "timeout"});
    options.wait_replicas = static_cast<int>(wait["replicas"].Integer(0, 100));
    wait.Read("timeout", options.wait_timeout);
  }
  return options;
}

}  // namespace pagewarden::config
