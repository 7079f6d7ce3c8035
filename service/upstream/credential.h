// A credential, ready to go into a request.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/upstream/http_client.h"
#include "service/upstream/sigv4.h"

namespace pagewarden::upstream {

struct Credential {
  static Credential Bearer(const std::string& token);
  static Credential Basic(const std::string& username, const std::string& password);
  static Credential Signed(const Signing& signing);

  std::optional<source::Place> to;  // Unset if there is no credential.
  std::string value;
  // Each form in which upstream could echo it.
  std::vector<std::string> secrets;
  bool renewable = false;
  std::optional<Signing> signing;
};

// For every kind of auth that needs no request of its own.
absl::StatusOr<Credential> ReadCredential(const source::Auth& auth,
                                          const std::string& caller_token = "");

// As PieceSink.
using OutcomeSink = std::function<Task<>(scan::Outcome)>;

// Sends the request with the credential in it, exactly once even if a next URL already carries it.
Task<scan::Outcome> Send(HttpClient& client, scan::Transfer transfer, const source::Route& route,
                         const Credential& credential, Abort* abort = nullptr,
                         const OutcomeSink& on_piece = nullptr, io::Room::Share* share = nullptr);

}  // namespace pagewarden::upstream
