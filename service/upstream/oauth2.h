// One exchange with an OAuth2 token endpoint.
#pragma once

#include "pagewarden/stored/v1/token.pb.h"
#include "service/upstream/http_client.h"

namespace pagewarden::upstream {

inline constexpr absl::Duration kTokenTimeout = absl::Seconds(10);

// The configured secrets, read.
struct OAuthClient {
  static absl::StatusOr<OAuthClient> Read(const source::OAuth2& oauth);

  // A rotated client secret needs a new access token, but keeps the refresh token.
  std::string client_digest() const;
  std::string seed_digest() const;

  std::string id;
  std::string secret;
  std::string refresh_token;
};

// Uses the refresh token in `held` if it descends from the configured one. Fails with kUnavailable
// if it is worth trying again, and with kPermissionDenied if the endpoint refused.
Result<stored::v1::OAuthToken> RequestToken(HttpClient& http, const source::OAuth2& oauth,
                                            const OAuthClient& client, const source::Route& route,
                                            const stored::v1::OAuthToken& held);

}  // namespace pagewarden::upstream
