// A client for the service that the command line names.
#pragma once

#include <memory>

#include "pagewarden/client.h"
#include "service/api/service.h"
#include "service/cli/arguments.h"

namespace pagewarden::cli {

struct Session {
  enum class Needs : uint8_t {
    // With --config, the service runs in this process.
    kSources,
    // The same if the configuration names a Redis and no principals. If not, scans are reached only
    // through the running service, at its `listen` address.
    kStoredScans,
  };

  static absl::StatusOr<Session> Open(const Target& target, Needs needs);

  std::unique_ptr<api::Service> embedded;
  client::Client client;
  // The scans of this session end with it.
  bool ephemeral = false;
};

}  // namespace pagewarden::cli
