#include "service/engine/authenticate.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "service/base/digest.h"

namespace pagewarden::engine {
namespace {

absl::Status Unauthenticated(string_view why) {
  return Error(v1::ERROR_REASON_UNAUTHENTICATED, why);
}

absl::StatusOr<access::Caller> ByCertificate(const access::Policy& policy,
                                             const Presented& presented) {
  if (presented.certificate_names.empty()) {
    return Unauthenticated(
        "send a token as \"authorization: Bearer ...\", or a client certificate");
  }
  // A connection can outlive the certificate that opened it.
  if (presented.certificate_expires <= absl::Now())
    return Unauthenticated("the certificate has expired");
  access::Caller caller{.expires = presented.certificate_expires};
  for (const auto& [name, principal] : policy.principals) {
    if (principal.certificate_name.empty() ||
        std::ranges::count(presented.certificate_names, principal.certificate_name) == 0) {
      continue;
    }
    if (caller.principal != nullptr)
      return Unauthenticated("the certificate names several principals");
    caller.principal = &principal;
  }
  if (caller.principal == nullptr) return Unauthenticated("the certificate names no principal");
  return caller;
}

Result<access::Caller> ByJwt(Engine& engine, const access::Policy& policy, const access::Jwt& jwt) {
  absl::Status refusal = Unauthenticated("the token is not known");
  for (const auto& [issuer_name, issuer] : policy.issuers) {
    if (issuer.issuer != jwt.Claim("iss")) continue;
    // Before the subject is looked up, so that a forged token learns nothing of the principals.
    const auto expires = co_await engine.issuer_keys.Verify(jwt, issuer);
    if (!expires.ok()) {
      refusal = Unauthenticated(StrCat("the token is refused: ", expires.status().message()));
      continue;
    }
    const std::string subject = jwt.Claim("sub");
    for (const auto& [name, principal] : policy.principals) {
      if (principal.jwt && principal.jwt->issuer == issuer_name &&
          principal.jwt->subject == subject) {
        co_return access::Caller{&principal, *expires};
      }
    }
    refusal = Unauthenticated("the token's subject is no principal");
  }
  co_return refusal;
}

}  // namespace

std::optional<string_view> BearerToken(string_view authorization) {
  constexpr string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) return std::nullopt;
  return absl::StripAsciiWhitespace(authorization.substr(kScheme.size()));
}

Result<access::Caller> Authenticate(Engine& engine, const access::Policy& policy,
                                    const Presented& presented) {
  if (policy.is_local()) co_return access::Caller{&policy.principals.begin()->second};
  if (presented.authorization.empty()) co_return ByCertificate(policy, presented);
  const auto token = BearerToken(presented.authorization);
  if (!token) co_return Unauthenticated("the authorization header must be \"Bearer ...\"");
  // Digests are compared, so the time that it takes says nothing of any token.
  const std::string digest = Digest({*token});
  for (const auto& [name, principal] : policy.principals) {
    if (principal.token_digest == digest) co_return access::Caller{&principal};
  }
  const auto jwt = access::Jwt::Parse(*token);
  if (!jwt) co_return Unauthenticated("the token is not known");
  co_return co_await ByJwt(engine, policy, *jwt);
}

}  // namespace pagewarden::engine
