#include "service/cli/session.h"

#include <arpa/inet.h>
#include <grpc/support/log.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>

#include "absl/strings/str_split.h"
#include "service/cli/providers.h"
#include "service/io/log.h"
#include "service/io/system.h"
#include "service/store/private_redis.h"

namespace pagewarden::cli {
namespace {

std::string FromEnvironment(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

absl::StatusOr<Session> Dial(const std::string& address, const Target& target) {
  if (absl::StartsWithIgnoreCase(address, "http://") ||
      absl::StartsWithIgnoreCase(address, "https://")) {
    return absl::InvalidArgumentError(
        StrCat("the server must be HOST:PORT of the service's gRPC port, such as 127.0.0.1:7420, "
               "not the URL ",
               Quoted(address), "; add --tls if it uses TLS"));
  }
  client::Options options{.tls = target.tls, .patience = absl::Seconds(3)};
  using Kind = source::Secret::Kind;
  if (!target.token_file.empty()) {
    ASSIGN_OR_RETURN(options.token, io::ReadSecret({Kind::kFile, target.token_file}));
  } else if (!FromEnvironment("PAGEWARDEN_TOKEN", "").empty()) {
    ASSIGN_OR_RETURN(options.token, io::ReadSecret({Kind::kEnv, "PAGEWARDEN_TOKEN"}));
  }
  for (const auto& [file, pem] :
       {std::pair(target.ca_file, &options.ca_pem), std::pair(target.cert_file, &options.cert_pem),
        std::pair(target.key_file, &options.key_pem)}) {
    if (file.empty()) continue;
    ASSIGN_OR_RETURN(*pem, io::ReadFile(file));
  }
  gpr_set_log_function([](gpr_log_func_args* /*entry*/) {});  // A call's error says it better.
  return Session{.client = client::Client(address, options)};
}

bool IsDefaultServiceRunning() {
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(config::Settings().listen.port),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool answers =
      connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  close(probe);
  return answers;
}

absl::StatusOr<Session> Reach(const Target& target, Session::Needs needs,
                              const std::string& names) {
  using Needs = Session::Needs;
  const std::string server =
      target.server.empty() ? FromEnvironment("PAGEWARDEN_SERVER", "") : target.server;
  std::vector<std::string> providers = target.providers;
  if (target.config.empty() && providers.empty() && server.empty()) {
    providers = ProvidersNamedIn(names);
    if (!providers.empty() && IsDefaultServiceRunning()) providers.clear();
  }
  if (target.config.empty() && providers.empty())
    return Dial(server.empty() ? config::Settings().listen.Text() : server, target);
  if (!providers.empty() && needs == Needs::kStoredScans)
    return absl::InvalidArgumentError(
        "with no configuration, a scan is not kept; name one that has data_dir with --config");
  ASSIGN_OR_RETURN(config::Settings settings, providers.empty()
                                                  ? config::LoadSettings(target.config)
                                                  : SettingsFromEnvironment(providers));
  return Session::Embed(std::move(settings), target, needs);
}

}  // namespace

absl::StatusOr<Session> Session::Embed(config::Settings settings, const Target& target,
                                       Needs needs) {
  // With principals, the folder holds their scans and is the service's alone.
  if (!settings.data_dir.empty() &&
      !(settings.policy.is_local() && store::PrivateRedis::IsFree(settings.data_dir)))
    settings.data_dir.clear();
  const bool ephemeral = !settings.redis && settings.data_dir.empty();
  if (needs == Needs::kStoredScans && (ephemeral || !settings.policy.is_local())) {
    return Dial(settings.listen.Text(), target);
  }
  io::LogErrorsOnly();
  ASSIGN_OR_RETURN(auto service,
                   api::Service::Start(std::move(settings), api::Service::Role::kEmbedded));
  client::Client client(service->grpc().Channel(), {.patience = absl::Seconds(3)});
  return Session{std::move(service), std::move(client), ephemeral};
}

absl::StatusOr<Session> Session::Open(const Target& target, Needs needs, const std::string& names) {
  ASSIGN_OR_RETURN(Session session, Reach(target, needs, names));
  const std::string end_user =
      target.end_user.empty() ? FromEnvironment("PAGEWARDEN_END_USER", "") : target.end_user;
  std::map<std::string, std::string> tokens;
  // As the header has them.
  for (const string_view entry : absl::StrSplit(FromEnvironment("PAGEWARDEN_UPSTREAM_TOKEN", ""),
                                                ',', absl::SkipWhitespace())) {
    const std::vector<std::string> words =
        absl::StrSplit(entry, absl::ByAnyChar(" \r\n"), absl::SkipEmpty());
    if (end_user.empty())
      return absl::InvalidArgumentError(
          "PAGEWARDEN_UPSTREAM_TOKEN needs --end-user, to say whose it is");
    if (!words.empty()) tokens[absl::StrJoin(words.begin(), words.end() - 1, " ")] = words.back();
  }
  if (!end_user.empty()) session.client = session.client.ForEndUser(end_user, tokens);
  return session;
}

absl::StatusOr<v1::ScanReport> ReportOf(const client::Client& client, const std::string& scan_id) {
  v1::ReportRequest request;
  request.set_scan_id(scan_id);
  ASSIGN_OR_RETURN(v1::ReportResponse response, client.Report(request));
  return std::move(*response.mutable_report());
}

}  // namespace pagewarden::cli
