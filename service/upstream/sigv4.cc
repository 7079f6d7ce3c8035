#include "service/upstream/sigv4.h"

#include <openssl/sha.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "service/io/system.h"

namespace pagewarden::upstream {

absl::StatusOr<Credential> ReadSigV4(const source::AwsSigV4& auth) {
  Signing signing{auth.region, auth.service};
  ASSIGN_OR_RETURN(signing.access_key, io::ReadSecret(auth.access_key));
  ASSIGN_OR_RETURN(signing.secret_key, io::ReadSecret(auth.secret_key));
  if (auth.session_token) {
    ASSIGN_OR_RETURN(signing.session_token, io::ReadSecret(*auth.session_token));
  }
  return Credential{.secrets = {signing.access_key, signing.secret_key, signing.session_token},
                    .signing = signing};
}

void PrepareToSign(const Signing& signing, http::Request& request) {
  // libcurl 7.88 signs the query as it stands, so it must stand in canonical form.
  auto params = request.url.Params();
  for (auto& [name, value] : params)
    std::tie(name, value) = std::pair(PercentEncode(name), PercentEncode(value));
  std::ranges::sort(params);
  request.url.query = absl::StrJoin(params, "&", absl::PairFormatter("="));

  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(request.body.data()), request.body.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  request.headers.Set("x-amz-content-sha256", absl::BytesToHexString(digest));
  if (!signing.session_token.empty())
    request.headers.Set("x-amz-security-token", signing.session_token);
}

}  // namespace pagewarden::upstream
