#include "service/api/service.h"

#include "service/api/certificate.h"
#include "service/api/http_door.h"
#include "service/io/log.h"

namespace pagewarden::api {
namespace {

constexpr absl::Duration kDrainGrace = absl::Seconds(2);
constexpr absl::Duration kHealthInterval = absl::Milliseconds(50);

void WarnOfRisks(const config::Settings& settings) {
  if (!settings.tls && !config::IsLoopback(settings.listen.host)) {
    io::LogWarning("listening beyond loopback without tls; callers' tokens travel in the clear");
  }
  for (const std::string& warning : settings.warnings)
    io::LogWarning("check the configuration", {{"warning", warning}});
  for (const auto& [name, principal] : settings.policy.principals) {
    if (!principal.is_local() && !principal.sources &&
        principal.roles.contains(access::Role::kAgent)) {
      io::LogWarning("a principal has no list of sources, so it may scan all",
                     {{"principal", name}});
    }
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Service>> Service::Start(config::Settings settings, Role role) {
  const bool is_replica = role == Role::kReplica;
  if (!is_replica) {
    settings.policy = {};
  } else if (settings.tls) {
    RETURN_IF_ERROR(CheckKeyPair(*settings.tls));
  }
  std::unique_ptr<Service> service(new Service);
  if (!settings.redis) {
    ASSIGN_OR_RETURN(service->private_redis_, store::PrivateRedis::Start(settings.data_dir));
  }
  service->Complete(settings);
  service->fixed_at_start_ = settings.fixed_at_start;
  service->engine_ = std::make_unique<engine::Engine>(service->loop_, settings, *settings.redis);
  ASSIGN_OR_RETURN(service->grpc_, GrpcServer::Start(*service->engine_, settings, is_replica));
  service->grpc_->SetReady(false);
  if (is_replica && settings.http_listen) {
    ASSIGN_OR_RETURN(service->http_, OpenHttpDoor(*service->engine_, settings));
  }
  service->loop_.Spawn(service->engine_->runners.Tend(/*adopts=*/is_replica));
  if (is_replica) {
    WarnOfRisks(settings);
    service->loop_.Spawn(service->ReportHealth());
  }
  return service;
}

Service::~Service() {
  if (grpc_) {
    loop_.Run(Drain());
    grpc_->Shutdown();
    loop_.Run(Close());
  }
  loop_.Join();
}

absl::Status Service::Reload(config::Settings settings) {
  for (const auto& [key, digest] : fixed_at_start_) {
    if (settings.fixed_at_start[key] != digest) {
      return absl::InvalidArgumentError(key + " cannot change without a restart");
    }
  }
  Complete(settings);
  WarnOfRisks(settings);
  loop_.Run(Install(std::make_shared<config::Settings>(std::move(settings))));
  return absl::OkStatus();
}

void Service::Complete(config::Settings& settings) const {
  if (!private_redis_) return;
  settings.redis = private_redis_->options();
  settings.redis->timeout = absl::Seconds(30);  // It cannot be unreachable, only busy.
  settings.keys.push_back(private_redis_->key());
}

Task<> Service::Install(std::shared_ptr<const config::Settings> settings) {
  engine_->settings = settings;
  engine_->runners.Interrupt(/*abort=*/false);
  loop_.Spawn(engine_->credentials.Reseal(std::move(settings)));
  co_return;
}

Task<> Service::ReportHealth() {
  for (bool ready = false; draining_.count() == 0; co_await draining_.Wait(0, kHealthInterval)) {
    if (ready == engine_->runners.ready()) continue;
    ready = !ready;
    grpc_->SetReady(ready);
    if (!ready) {
      io::LogWarning("Redis is not taking writes");
      continue;
    }
    io::LogInfo("Redis is ready");
    co_await engine_->credentials.Reseal(engine_->settings);
    const std::string policy =
        (co_await engine_->redis.Info("", "memory", "maxmemory_policy")).value_or("unknown");
    if (policy != "noeviction") {
      io::LogWarning(
          "Redis should run with maxmemory-policy noeviction, or it may drop scans and receipts",
          {{"policy", policy}});
    }
  }
}

Task<> Service::Drain() {
  draining_.Notify();
  grpc_->SetReady(false);
  co_await engine_->runners.Drain(kDrainGrace);
  co_await engine_->credentials.SaveUnsaved(engine_->settings->keys);
}

Task<> Service::Close() {
  if (http_) co_await http_->Close();
  engine_->http.Close();
  engine_->redis.Close();
  co_return;
}

}  // namespace pagewarden::api
