#include "service/upstream/oauth2.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "service/base/digest.h"
#include "service/io/system.h"
#include "service/upstream/credential.h"

namespace pagewarden::upstream {
namespace {

constexpr double kAssumedLifeSeconds = 3600;

absl::Status Refusal(const source::Reply& reply) {
  // RFC 6749's codes only: any other text from the endpoint might quote a secret.
  static constexpr std::array<string_view, 6> kCodes = {
      "invalid_request",     "invalid_client",         "invalid_grant",
      "unauthorized_client", "unsupported_grant_type", "invalid_scope"};
  const string_view code = reply.root()["error"].text();
  const std::string what = StrCat("the token endpoint answered ", reply.status(), " with ",
                                  std::ranges::count(kCodes, code) > 0 ? code : "no access token");
  const bool passing = reply.status() >= 500 || reply.status() == 429 || reply.status() == 408;
  return passing ? absl::UnavailableError(what) : absl::PermissionDeniedError(what);
}

absl::Time RenewalTime(json::Value expires_in, absl::Time asked) {
  double seconds = 0;
  if (!absl::SimpleAtod(expires_in.text(), &seconds) || !(seconds > 0))
    seconds = kAssumedLifeSeconds;
  const absl::Duration life = absl::Seconds(std::min(seconds, 1e8));
  return asked + life - std::min(life / 4, absl::Minutes(1));
}

}  // namespace

absl::StatusOr<OAuthClient> OAuthClient::Read(const source::OAuth2& oauth) {
  OAuthClient client;
  ASSIGN_OR_RETURN(client.id, io::ReadSecret(oauth.client_id));
  if (oauth.client_secret) {
    ASSIGN_OR_RETURN(client.secret, io::ReadSecret(*oauth.client_secret));
  }
  if (oauth.refresh_token) {
    ASSIGN_OR_RETURN(client.refresh_token, io::ReadSecret(*oauth.refresh_token));
  }
  return client;
}

std::string OAuthClient::client_digest() const { return Digest({id, secret, refresh_token}); }

std::string OAuthClient::seed_digest() const { return Digest({refresh_token}); }

Result<stored::v1::OAuthToken> RequestToken(HttpClient& http, const source::OAuth2& oauth,
                                            const OAuthClient& client, const source::Route& route,
                                            const stored::v1::OAuthToken& held) {
  stored::v1::OAuthToken token;
  token.set_client_digest(client.client_digest());
  token.set_seed_digest(client.seed_digest());
  token.set_refresh_token(held.seed_digest() == token.seed_digest() ? held.refresh_token()
                                                                    : client.refresh_token);
  Url form;
  form.AddParam("grant_type", oauth.refresh_token ? "refresh_token" : "client_credentials");
  if (oauth.refresh_token) form.AddParam("refresh_token", token.refresh_token());
  for (const auto& [name, value] : oauth.params) form.AddParam(name, value);
  Credential credential;
  if (oauth.client_in_body || !oauth.client_secret) {
    form.AddParam("client_id", client.id);
    if (oauth.client_secret) form.AddParam("client_secret", client.secret);
  } else {
    credential = Credential::Basic(PercentEncode(client.id), PercentEncode(client.secret));
  }

  const http::Request request{.method = "POST",
                              .url = oauth.token_url,
                              .headers = {{"Content-Type", "application/x-www-form-urlencoded"},
                                          {"Accept", "application/json"}},
                              .body = form.query};
  const absl::Time asked = absl::Now();
  const scan::Outcome outcome =
      co_await Send(http, {request, kTokenTimeout, 1'000'000}, route, credential);
  if (!outcome.reply)
    co_return absl::UnavailableError("the token endpoint gave no answer: " + outcome.detail);
  const json::Value body = outcome.reply->root();
  const json::Value access = body["access_token"];
  if (!outcome.reply->is_success() || !access.is(json::Type::kString) || access.text().empty() ||
      !http::IsHeaderValue(access.text())) {
    co_return Refusal(*outcome.reply);
  }
  token.set_access_token(std::string(access.text()));
  token.set_renew_at(absl::ToUnixMillis(RenewalTime(body["expires_in"], asked)));
  const json::Value rotated = body["refresh_token"];
  if (oauth.refresh_token && rotated.is(json::Type::kString) && !rotated.text().empty()) {
    token.set_refresh_token(std::string(rotated.text()));
  }
  co_return token;
}

}  // namespace pagewarden::upstream
