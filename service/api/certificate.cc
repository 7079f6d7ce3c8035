#include "service/api/certificate.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace pagewarden::api {
namespace {

std::string TextOf(const ASN1_STRING* text) {
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(text)),
          static_cast<size_t>(ASN1_STRING_length(text))};
}

}  // namespace

void ReadCertificate(string_view pem, access::Presented& presented) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(
      PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr), X509_free);
  std::tm expires{};
  if (!certificate || ASN1_TIME_to_tm(X509_get0_notAfter(certificate.get()), &expires) != 1) return;
  presented.certificate_expires = absl::FromTM(expires, absl::UTCTimeZone());

  const std::unique_ptr<GENERAL_NAMES, decltype(&GENERAL_NAMES_free)> names(
      static_cast<GENERAL_NAMES*>(
          X509_get_ext_d2i(certificate.get(), NID_subject_alt_name, nullptr, nullptr)),
      GENERAL_NAMES_free);
  for (int i = 0; i < sk_GENERAL_NAME_num(names.get()); ++i) {
    const GENERAL_NAME& name = *sk_GENERAL_NAME_value(names.get(), i);
    if (name.type == GEN_URI || name.type == GEN_DNS || name.type == GEN_EMAIL) {
      presented.certificate_names.push_back(TextOf(name.d.ia5));
    }
  }
  const X509_NAME* subject = X509_get_subject_name(certificate.get());
  const int common = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  if (presented.certificate_names.empty() && common >= 0) {
    presented.certificate_names.push_back(
        TextOf(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, common))));
  }
}

absl::Status CheckKeyPair(const config::ListenerTls& tls) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_server_method()),
                                                                  SSL_CTX_free);
  const bool fits =
      SSL_CTX_use_certificate_chain_file(context.get(), tls.cert_file.c_str()) == 1 &&
      SSL_CTX_use_PrivateKey_file(context.get(), tls.key_file.c_str(), SSL_FILETYPE_PEM) == 1 &&
      SSL_CTX_check_private_key(context.get()) == 1;
  const bool trusts = tls.client_ca_file.empty() ||
                      SSL_CTX_load_verify_file(context.get(), tls.client_ca_file.c_str()) == 1;
  ERR_clear_error();
  if (!fits)
    return absl::InvalidArgumentError(
        "tls: cert_file and key_file must be a PEM certificate and its key");
  return trusts ? absl::OkStatus()
                : absl::InvalidArgumentError("tls: client_ca_file must hold PEM certificates");
}

}  // namespace pagewarden::api
