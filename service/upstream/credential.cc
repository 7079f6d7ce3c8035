#include "service/upstream/credential.h"

#include "absl/strings/escaping.h"
#include "service/io/system.h"

namespace pagewarden::upstream {
namespace {

source::Place Authorization() {
  return {.kind = source::Place::Kind::kHeader, .name = "Authorization"};
}

absl::StatusOr<Credential> ReadSigV4(const source::AwsSigV4& auth) {
  Signing signing{auth.region, auth.service};
  ASSIGN_OR_RETURN(signing.access_key, io::ReadSecret(auth.access_key));
  ASSIGN_OR_RETURN(signing.secret_key, io::ReadSecret(auth.secret_key));
  if (auth.session_token) {
    ASSIGN_OR_RETURN(signing.session_token, io::ReadSecret(*auth.session_token));
  }
  return Credential::Signed(signing);
}

}  // namespace

Credential Credential::Bearer(const std::string& token) {
  return {Authorization(), "Bearer " + token, {token}};
}

Credential Credential::Basic(const std::string& username, const std::string& password) {
  const std::string encoded = absl::Base64Escape(username + ":" + password);
  return {Authorization(), "Basic " + encoded, {encoded, username, password}};
}

Credential Credential::Signed(const Signing& signing) {
  return {.secrets = {signing.session_token, signing.access_key, signing.secret_key},
          .signing = signing};
}

absl::StatusOr<Credential> ReadCredential(const source::Auth& auth,
                                          const std::string& caller_token) {
  if (const auto* caller = std::get_if<source::CallerAuth>(&auth)) {
    if (caller_token.empty())
      return absl::PermissionDeniedError("the end user's token was not given");
    return Credential{caller->to, caller->prefix + caller_token, {caller_token}};
  }
  if (std::holds_alternative<source::TenantAuth>(auth))
    return absl::PermissionDeniedError("the tenant has no credential of its own");
  if (const auto* token = std::get_if<source::TokenAuth>(&auth)) {
    ASSIGN_OR_RETURN(const std::string secret, io::ReadSecret(token->token));
    return Credential{token->to, token->prefix + secret, {secret}};
  }
  if (const auto* basic = std::get_if<source::BasicAuth>(&auth)) {
    ASSIGN_OR_RETURN(const std::string username, io::ReadSecret(basic->username));
    ASSIGN_OR_RETURN(const std::string password, io::ReadSecret(basic->password));
    return Credential::Basic(username, password);
  }
  if (const auto* aws = std::get_if<source::AwsSigV4>(&auth)) return ReadSigV4(*aws);
  return Credential{};
}

Task<scan::Outcome> Send(HttpClient& client, scan::Transfer transfer, const source::Route& route,
                         const Credential& credential, Abort* abort, const OutcomeSink& on_piece,
                         io::Room::Share* share) {
  http::Request& request = transfer.request;
  const bool in_query = credential.to && credential.to->kind == source::Place::Kind::kQuery;
  if (in_query) request.url.RemoveParam(credential.to->name);
  const Url plain_url = request.url;
  if (in_query) {
    request.url.AddParam(credential.to->name, credential.value);
  } else if (credential.to) {
    request.headers.Set(credential.to->name, credential.value);
  }

  if (credential.signing) Sign(*credential.signing, absl::Now(), request);

  const auto outcome_of = [&](Fetched fetched) {
    scan::Outcome outcome{.kind = fetched.kind,
                          .detail = std::move(fetched.detail),
                          .bytes = fetched.bytes,
                          .credentials = credential.secrets,
                          .piece = fetched.piece};
    if (fetched.kind == scan::Outcome::Kind::kReplied) {
      outcome.credential_renewable = credential.renewable && fetched.response.status == 401;
      outcome.reply.emplace(plain_url, std::move(fetched.response), transfer.reader);
    }
    return outcome;
  };
  const PieceSink sink = [&](Fetched piece) { return on_piece(outcome_of(std::move(piece))); };
  co_return outcome_of(co_await client.Fetch(transfer, route, abort, sink, share));
}

}  // namespace pagewarden::upstream
