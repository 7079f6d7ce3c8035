// Gives each request its credential. Tokens from an exchange are shared through Redis, sealed, and
// renewed by one replica at a time, since a refresh token may be good for only one use.
#pragma once

#include <map>
#include <string>

#include "service/config/settings.h"
#include "service/store/redis.h"
#include "service/upstream/credential.h"
#include "service/upstream/exchange.h"

namespace pagewarden::engine {

class Credentials {
 public:
  Credentials(store::Redis& redis, upstream::HttpClient& http) : redis_(redis), http_(http) {}

  // A failure is STORE_UNAVAILABLE, or has no reason and is about the credential: kUnavailable if
  // it may pass.
  Result<upstream::Credential> For(const source::Auth& auth, const source::Route& route,
                                   const store::KeyRing& keys, const std::string& caller_token);

  // Upstream answered 401, so this token is not to be given out again.
  void Reject(const source::Auth& auth, const upstream::Credential& credential);

  // Stores tokens that came while Redis was down.
  Task<> SaveUnsaved(store::KeyRing keys);

  // Moves stored tokens under the first key, so that an older one can go without losing a refresh
  // token that has not been used since.
  Task<> Reseal(std::shared_ptr<const config::Settings> settings);

 private:
  using Token = upstream::Token;

  struct Account {
    io::Mutex renewing;
    Token token;
    bool unsaved = false;  // Redis did not take it, and it may hold the only live refresh token.
    absl::Time checked_at = absl::InfinitePast();  // When Redis was last asked for a newer token.
    std::string lock;
    std::string rejected;
    absl::Status failure;
    absl::Time failed_at = absl::InfinitePast();

    bool CanUse(const Token& candidate, const std::string& client_digest) const;
    bool IsCurrent(const std::string& client_digest) const;
  };

  Task<absl::Status> Update(const std::string& tag, Account& account,
                            const upstream::TokenExchange& exchange, const std::string& client,
                            const source::Route& route, const store::KeyRing& keys);
  Task<absl::Status> Refresh(const std::string& tag, Account& account,
                             const upstream::TokenExchange& exchange, const std::string& client,
                             const source::Route& route, const store::KeyRing& keys);
  Task<> Unlock(const std::string& tag, Account& account);
  Result<Token> Load(const std::string& tag, const store::KeyRing& keys);
  Task<absl::Status> Save(const std::string& tag, Account& account, const store::KeyRing& keys);

  store::Redis& redis_;
  upstream::HttpClient& http_;
  std::map<std::string, Account> accounts_;
};

}  // namespace pagewarden::engine
