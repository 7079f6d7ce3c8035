// The whole service in one object: its store, its engine and its front doors.
#pragma once

#include <memory>

#include "service/api/grpc_server.h"
#include "service/io/http_server.h"
#include "service/store/private_redis.h"

namespace pagewarden::api {

class Service {
 public:
  enum class Role : uint8_t {
    kReplica,   // Listens, and adopts background scans.
    kEmbedded,  // Serves its own process alone, as the local caller.
  };

  static absl::StatusOr<std::unique_ptr<Service>> Start(config::Settings settings, Role role);

  // Drains: requests in flight get a moment to finish, and every lease is handed over.
  ~Service();

  GrpcServer& grpc() { return *grpc_; }
  // Null unless `http_listen` is set.
  const io::HttpServer* http() const { return http_.get(); }

  // Refuses settings that differ in a key which needs a restart.
  absl::Status Reload(config::Settings settings);

 private:
  Service() = default;
  void Complete(config::Settings& settings) const;
  Task<> ReportHealth();
  Task<> Install(std::shared_ptr<const config::Settings> settings);
  Task<> Drain();
  Task<> Close();

  std::unique_ptr<store::PrivateRedis> private_redis_;
  std::map<std::string, std::string> fixed_at_start_;
  io::Loop loop_;
  std::unique_ptr<engine::Engine> engine_;
  std::unique_ptr<GrpcServer> grpc_;
  std::shared_ptr<io::HttpServer> http_;
  io::Signal draining_;
};

}  // namespace pagewarden::api
