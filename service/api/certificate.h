// X.509 certificates at the listener.
#pragma once

#include "service/engine/authenticate.h"

namespace pagewarden::api {

// Notes the expiry and the names of a verified client certificate: its URI, DNS and e-mail names,
// or its common name if it has none of those.
void ReadCertificate(string_view pem, access::Presented& presented);

// gRPC would start with a pair that does not fit, and then fail every handshake.
absl::Status CheckKeyPair(const config::ListenerTls& tls);

}  // namespace pagewarden::api
