// Finds the connection that serves a key: on a single server, behind Sentinel, or in a Cluster.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "service/store/connection.h"

namespace pagewarden::store {

class Topology {
 public:
  using Link = std::shared_ptr<Connection>;

  Topology(io::Loop& loop, RedisOptions options);

  Result<Link> For(const std::string& key);
  Result<Link> At(const Address& address);

  // Something failed or moved, so ask again who serves what.
  void Doubt() { surveyed_ = absl::InfinitePast(); }

  void Close();

 private:
  struct Server {
    Link link;
    io::Mutex connecting;
    absl::Status failure;
    absl::Time retry_at = absl::InfinitePast();
    absl::Duration backoff;
  };

  Result<Link> Connect(const Address& address, bool sentinel);
  Task<absl::Status> Greet(Connection& connection);
  Task<absl::Status> Survey();
  Task<absl::Status> AskSentinel(const Address& sentinel);
  Task<absl::Status> AskClusterNode(const Address& node);

  io::Loop& loop_;
  RedisOptions options_;
  std::map<std::string, Server> servers_;
  // Each primary by the last hash slot of its range. Outside a Cluster there is one range.
  std::map<int, Address> primaries_;
  io::Mutex surveying_;
  absl::Time surveyed_ = absl::InfinitePast();
  absl::Status survey_status_;
  bool survey_under_way_ = false;
  bool closed_ = false;
};

int HashSlot(string_view key);

}  // namespace pagewarden::store
