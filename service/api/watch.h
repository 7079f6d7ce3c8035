// WatchScan, for any front door. It polls Report, so each status is authenticated and authorised
// afresh, and a change made on any replica is seen.
#pragma once

#include <optional>

#include "service/api/methods.h"

namespace pagewarden::api {

class Watch {
 public:
  Watch(engine::Engine& engine, Peer peer, v1::WatchScanRequest request)
      : engine_(engine), peer_(std::move(peer)), request_(std::move(request)) {}

  // The status now, or once it has changed. Empty after the stop has been given.
  Result<std::optional<v1::WatchScanResponse>> Next();

 private:
  Task<absl::Status> Admit();
  Task<> AwaitTurn();

  engine::Engine& engine_;
  Peer peer_;
  v1::WatchScanRequest request_;
  std::string tenant_;
  std::shared_ptr<std::monostate> place_;  // Among the tenant's watchers.
  std::string last_;                       // Less the times that grow by themselves.
  bool stopped_ = false;
};

}  // namespace pagewarden::api
