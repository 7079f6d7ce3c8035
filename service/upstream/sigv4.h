// AWS Signature Version 4. libcurl signs; this gives it what it cannot work out for itself.
#pragma once

#include "service/upstream/credential.h"

namespace pagewarden::upstream {

absl::StatusOr<Credential> ReadSigV4(const source::AwsSigV4& auth);

void PrepareToSign(const Signing& signing, http::Request& request);

}  // namespace pagewarden::upstream
