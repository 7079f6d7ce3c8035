// Each JWT issuer's published keys, read again now and then and when a token names a new one.
#pragma once

#include <map>
#include <string>

#include "service/access/jwt.h"
#include "service/upstream/http_client.h"

namespace pagewarden::engine {

class IssuerKeys {
 public:
  explicit IssuerKeys(upstream::HttpClient& http) : http_(http) {}

  // Returns when the token expires.
  Result<absl::Time> Verify(const access::Jwt& jwt, const access::Issuer& issuer);

 private:
  struct Entry {
    io::Mutex reading;
    access::KeySet keys;
    absl::Time read_at = absl::InfinitePast();
    absl::Time tried_at = absl::InfinitePast();
  };

  Result<access::KeySet> Read(const access::Issuer& issuer);

  upstream::HttpClient& http_;
  std::map<std::string, Entry> entries_;
};

}  // namespace pagewarden::engine
