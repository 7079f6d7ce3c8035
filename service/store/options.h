// How to reach Redis, and the keys that seal what goes there.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/source/source.h"

namespace pagewarden::store {

// A host and a port, or with no port the path of a Unix socket.
struct Address {
  std::string host;
  int port = 0;

  std::string Text() const { return port == 0 ? host : StrCat(host, ":", port); }
  bool operator==(const Address&) const = default;
};

struct Login {
  std::string username;
  std::optional<source::Secret> password;
};

struct RedisOptions {
  enum class Mode : uint8_t { kSingle, kSentinel, kCluster };

  Mode mode = Mode::kSingle;
  // The server, the sentinels, or some nodes of the cluster.
  std::vector<Address> addresses;
  std::string primary_name;
  Login login;
  Login sentinel_login;
  int database = 0;
  std::optional<source::Route> tls;
  absl::Duration timeout = absl::Seconds(2);
  // How many replicas must confirm a durable write, and within what time.
  int wait_replicas = 0;
  absl::Duration wait_timeout = absl::Seconds(1);
};

struct Key {
  std::string id;
  std::string bytes;  // 32.
};

// The first seals; all unseal.
using KeyRing = std::vector<Key>;

}  // namespace pagewarden::store
