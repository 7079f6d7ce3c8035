#include "service/engine/credentials.h"

#include "service/io/system.h"
#include "service/store/cells.h"
#include "service/store/encryption.h"

namespace pagewarden::engine {
namespace {

// Many scans that find the endpoint failing should not each ask it in turn.
constexpr absl::Duration kFailureMemory = absl::Milliseconds(250);
// Another replica may renew the token, and upstream then refuse the old one. A scan that meets that
// in between spends its one repeat on it, so this is only as long as a crowd needs to share a read.
constexpr absl::Duration kRecheck = absl::Milliseconds(5);
const absl::Duration kLockLife = upstream::kTokenTimeout + absl::Seconds(5);

std::string TokenKey(const std::string& tag) { return store::KeyOf(tag, "token.1"); }

}  // namespace

bool Credentials::Account::CanUse(const Token& candidate, const std::string& client_digest) const {
  return candidate.client_digest() == client_digest && candidate.access_token() != rejected &&
         absl::Now() < absl::FromUnixMillis(candidate.renew_at());
}

bool Credentials::Account::IsCurrent(const std::string& client_digest) const {
  return !unsaved && absl::Now() - checked_at < kRecheck && CanUse(token, client_digest);
}

Result<upstream::Credential> Credentials::For(const source::Auth& auth, const source::Route& route,
                                              const store::KeyRing& keys,
                                              const std::string& caller_token) {
  const auto exchange = upstream::TokenExchange::For(auth);
  if (!exchange) co_return upstream::ReadCredential(auth, caller_token);
  CO_ASSIGN_OR_RETURN(const std::string client, exchange->ClientDigest());
  const std::string tag = exchange->Tag();
  Account& account = accounts_[tag];
  if (!account.IsCurrent(client))
    CO_RETURN_IF_ERROR(co_await Update(tag, account, *exchange, client, route, keys));
  upstream::Credential credential = exchange->Use(account.token);
  credential.renewable = true;
  co_return credential;
}

void Credentials::Reject(const source::Auth& auth, const upstream::Credential& credential) {
  const auto exchange = upstream::TokenExchange::For(auth);
  if (!exchange) return;
  Account& account = accounts_[exchange->Tag()];
  if (credential.secrets.at(0) == account.token.access_token())
    account.rejected = credential.secrets[0];
}

// Takes Redis's token, or renews it.
Task<absl::Status> Credentials::Update(const std::string& tag, Account& account,
                                       const upstream::TokenExchange& exchange,
                                       const std::string& client, const source::Route& route,
                                       const store::KeyRing& keys) {
  const auto guard = co_await account.renewing.Lock();
  if (account.IsCurrent(client)) co_return absl::OkStatus();
  if (account.unsaved) CO_RETURN_IF_ERROR(co_await Save(tag, account, keys));
  account.checked_at = absl::Now();  // Meanwhile the others go on with a token that is still good.
  CO_ASSIGN_OR_RETURN(const Token stored, co_await Load(tag, keys));
  if (account.CanUse(stored, client)) account.token = stored;
  if (account.CanUse(account.token, client)) co_return absl::OkStatus();
  if (absl::Now() - account.failed_at < kFailureMemory) co_return account.failure;
  account.failure = co_await Refresh(tag, account, exchange, client, route, keys);
  (account.failure.ok() ? account.checked_at : account.failed_at) = absl::Now();
  co_return account.failure;
}

Task<absl::Status> Credentials::Refresh(const std::string& tag, Account& account,
                                        const upstream::TokenExchange& exchange,
                                        const std::string& client, const source::Route& route,
                                        const store::KeyRing& keys) {
  const store::Change lock{store::KeyOf(tag, "renewing"), "", io::RandomHex(8), kLockLife};
  bool locked = false;
  Token stored;
  while (true) {
    // Read after the lock is taken too: its last holder has most likely just renewed.
    CO_ASSIGN_OR_RETURN(stored, co_await Load(tag, keys));
    if (locked || account.CanUse(stored, client)) break;
    CO_ASSIGN_OR_RETURN(locked, co_await store::SwapCells(redis_, {lock}));
    if (!locked) co_await io::Sleep(absl::Milliseconds(25));
  }

  absl::Status status;
  if (account.CanUse(stored, client)) {
    account.token = stored;
  } else {
    // If Redis lost the token, this replica may still know the newest refresh token.
    const Token held = stored.renew_at() > 0 ? stored : account.token;
    const auto token = co_await exchange.Request(http_, route, held);
    status = token.status();
    if (token.ok()) {
      account.token = *token;
      account.token.set_client_digest(client);
      account.rejected.clear();
      status = co_await Save(tag, account, keys);
    }
  }
  if (locked) account.lock = lock.to;
  // Held on until a rotated refresh token is saved, so that no other replica uses the old one.
  if (!account.unsaved) co_await Unlock(tag, account);
  co_return status;
}

Task<> Credentials::Unlock(const std::string& tag, Account& account) {
  if (account.lock.empty()) co_return;
  std::ignore = co_await store::SwapCells(
      redis_, {{store::KeyOf(tag, "renewing"), std::exchange(account.lock, ""), ""}});
}

Task<> Credentials::SaveUnsaved(store::KeyRing keys) {
  for (auto& [tag, account] : accounts_) {
    if (!account.unsaved) continue;
    const auto guard = co_await account.renewing.Lock();
    if (account.unsaved) std::ignore = co_await Save(tag, account, keys);
  }
}

// An empty token if there is none that can be read.
Result<Credentials::Token> Credentials::Load(const std::string& tag, const store::KeyRing& keys) {
  CO_ASSIGN_OR_RETURN(const store::Reply reply, co_await redis_.Run({"GET", TokenKey(tag)}));
  stored::v1::Sealed sealed;
  Token token;
  if (!sealed.ParseFromString(reply.text) || !store::Decrypt(keys, sealed, tag, token).ok())
    token.Clear();
  co_return token;
}

Task<absl::Status> Credentials::Save(const std::string& tag, Account& account,
                                     const store::KeyRing& keys) {
  account.unsaved = true;
  const std::string sealed = store::Encrypt(keys, account.token, tag).SerializeAsString();
  const absl::Duration lifetime =
      account.token.refresh_token().empty()
          ? absl::FromUnixMillis(account.token.renew_at()) - absl::Now() + absl::Hours(1)
          : absl::ZeroDuration();
  while (account.unsaved) {
    CO_ASSIGN_OR_RETURN(const auto old, co_await store::ReadCells(redis_, {TokenKey(tag)}));
    CO_ASSIGN_OR_RETURN(
        const bool saved,
        co_await store::SwapCells(
            redis_, {{TokenKey(tag), old[0], sealed, std::max(lifetime, absl::ZeroDuration())}}));
    account.unsaved = !saved;
  }
  co_await Unlock(tag, account);
  co_return absl::OkStatus();
}

Task<> Credentials::Reseal(std::shared_ptr<const config::Settings> settings) {
  std::vector<const source::Auth*> auths;
  for (const auto& [name, source] : settings->sources) auths.push_back(&source->auth);
  for (const auto& [name, tenant] : settings->policy.tenants) {
    for (const auto& [source, auth] : tenant.credentials) auths.push_back(&auth);
  }
  for (const source::Auth* auth : auths) {
    const auto* oauth = std::get_if<source::OAuth2>(auth);
    if (oauth == nullptr || !oauth->refresh_token) continue;
    const std::string tag = upstream::ExchangeFor(*oauth)->Tag();
    const auto old = co_await store::ReadCells(redis_, {TokenKey(tag)});
    stored::v1::Sealed sealed;
    Token token;
    if (old.ok() && sealed.ParseFromString(old->at(0)) && sealed.key_id() != settings->keys[0].id &&
        store::Decrypt(settings->keys, sealed, tag, token).ok()) {
      std::ignore = co_await store::SwapCells(
          redis_, {{TokenKey(tag), old->at(0),
                    store::Encrypt(settings->keys, token, tag).SerializeAsString()}});
    }
  }
}

}  // namespace pagewarden::engine
