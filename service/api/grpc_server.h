// The gRPC front door, with health and reflection.
#pragma once

#include <memory>

#include "service/engine/engine.h"

namespace grpc {
class Channel;
}

namespace pagewarden::api {

class GrpcServer {
 public:
  // Without `listens` it serves only Channel().
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(engine::Engine& engine,
                                                           const config::Settings& settings,
                                                           bool listens);
  virtual ~GrpcServer() = default;

  virtual int port() const = 0;
  virtual std::shared_ptr<grpc::Channel> Channel() = 0;

  // For the health service. The name "liveness" is serving for as long as the server runs.
  virtual void SetReady(bool ready) = 0;

  // Takes no new call, and returns when those under way are answered.
  virtual void Shutdown() = 0;
};

}  // namespace pagewarden::api
