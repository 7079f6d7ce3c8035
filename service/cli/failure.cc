#include "service/cli/failure.h"

#include <re2/re2.h>

#include "absl/strings/ascii.h"
#include "service/base/status.h"

namespace pagewarden::cli {
namespace {

// gRPC tells why it could not connect only in words.
std::string WhyUnreached(const std::string& message) {
  static const RE2 kAddress(R"((?:ipv[46]:|DNS resolution failed for )(\S+): )");
  std::string address = "that address";
  RE2::PartialMatch(message, kAddress, &address);
  const auto says = [lower = absl::AsciiStrToLower(message)](string_view words) {
    return absl::StrContains(lower, words);
  };
  if (says("dns resolution failed"))
    return StrCat("the name in ", address, " is not known; check --server or PAGEWARDEN_SERVER");
  if (says("http1.x server"))
    return "that is an HTTP port; give --server the service's gRPC port, which is `listen`";
  if (!says("failed to connect to all addresses") && !says("connections to all backends failing"))
    return "";
  if (says("connection refused")) {
    return StrCat(
        "nothing is listening at ", address,
        "; start a service with `pagewarden serve`, or name one with --server or --config; "
        "with data_dir there, commands keep their scans with no service");
  }
  if (says("wrong version number"))
    return StrCat("the service at ", address, " does not use TLS; leave out --tls and --ca-file");
  if (says("certificate verify failed") || says("peer name"))
    return StrCat("the certificate at ", address,
                  " is not trusted for that name; if a private CA signed it, give --ca-file");
  return StrCat(
      "cannot connect to ", address,
      "; check that it is the service's gRPC port, and give --tls or --ca-file if it uses TLS");
}

std::string Line(string_view text) { return StrCat("pagewarden: ", Printable(text, 5000), "\n"); }

}  // namespace

std::string Explain(const absl::Status& failure) {
  const std::string message(failure.message());
  if (absl::IsUnauthenticated(failure) && absl::StrContains(message, "send a token")) {
    return Line(
        "the service wants a token: set PAGEWARDEN_TOKEN or give --token-file, or show a client "
        "certificate with --cert-file");
  }
  const std::string why = absl::IsUnavailable(failure) ? WhyUnreached(message) : "";
  if (why.empty()) return Line(message);
  // A command that was cut off has added what became of its output.
  return (absl::EndsWith(message, " is partial") ? Line(message) : "") + Line(why);
}

}  // namespace pagewarden::cli
