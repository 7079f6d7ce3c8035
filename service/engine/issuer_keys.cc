#include "service/engine/issuer_keys.h"

#include "service/io/log.h"
#include "service/io/system.h"
#include "service/upstream/credential.h"

namespace pagewarden::engine {
namespace {

// Anyone can send a token with a made-up key id, and must not be able to flood the issuer with it.
constexpr absl::Duration kLeastInterval = absl::Seconds(1);
// How long old keys serve past their refresh while the issuer cannot be reached.
constexpr absl::Duration kGrace = absl::Hours(1);

}  // namespace

Result<absl::Time> IssuerKeys::Verify(const access::Jwt& jwt, const access::Issuer& issuer) {
  const std::string where = issuer.jwks_url ? issuer.jwks_url->Text() : issuer.jwks_file;
  Entry& entry = entries_[where];
  const auto has_key = [&] { return jwt.key_id().empty() || entry.keys.Has(jwt.key_id()); };
  const auto may_read = [&] { return absl::Now() - entry.tried_at > kLeastInterval; };
  const bool lacks = !has_key() || entry.read_at == absl::InfinitePast();
  if (lacks || (absl::Now() - entry.read_at > issuer.refresh && may_read())) {
    const auto guard = co_await entry.reading.Lock();
    if (may_read()) {
      entry.tried_at = absl::InfiniteFuture();  // So that tokens with known keys do not queue.
      auto keys = co_await Read(issuer);
      entry.tried_at = absl::Now();
      if (keys.ok()) {
        entry.keys = *std::move(keys);
        entry.read_at = entry.tried_at;
      } else {
        io::LogWarning("cannot read an issuer's keys",
                       {{"issuer", issuer.issuer}, {"error", keys.status().message()}});
      }
    }
  }
  if (absl::Now() - entry.read_at > issuer.refresh + kGrace) {
    co_return absl::UnauthenticatedError("the service cannot read its issuer's keys");
  }
  co_return entry.keys.Verify(jwt, issuer, absl::Now());
}

Result<access::KeySet> IssuerKeys::Read(const access::Issuer& issuer) {
  if (!issuer.jwks_url) {
    CO_ASSIGN_OR_RETURN(const std::string text, io::ReadFile(issuer.jwks_file));
    co_return access::KeySet::Parse(text);
  }
  CO_ASSIGN_OR_RETURN(const upstream::Credential credential, upstream::ReadCredential(issuer.auth));
  const scan::Outcome outcome = co_await upstream::Send(
      http_, {{.url = *issuer.jwks_url}, absl::Seconds(5), 1'000'000}, issuer.route, credential);
  if (!outcome.reply) co_return absl::UnavailableError("no answer: " + outcome.detail);
  if (outcome.reply->status() != 200) {
    co_return absl::UnavailableError(StrCat("it answered ", outcome.reply->status()));
  }
  co_return access::KeySet::Parse(outcome.reply->body());
}

}  // namespace pagewarden::engine
