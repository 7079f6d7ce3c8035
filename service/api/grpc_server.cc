#include "service/api/grpc_server.h"

#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/security/tls_certificate_provider.h>

#include "pagewarden/v1/scan_service.grpc.pb.h"
#include "pagewarden/v1/worklist_service.grpc.pb.h"
#include "service/access/end_user.h"
#include "service/api/certificate.h"
#include "service/api/methods.h"
#include "service/api/watch.h"
#include "service/io/listener.h"
#include "service/io/log.h"

namespace pagewarden::api {
namespace {

using Context = grpc::CallbackServerContext;

// The engine has drained by then, so this is mostly spent on idle clients that are slow to leave.
constexpr std::chrono::seconds kShutdownPatience{2};

std::optional<std::string> MetadataOf(const Context& context, const char* name) {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return std::nullopt;
  return std::string(found->second.data(), found->second.size());
}

Peer PeerOf(const Context& context) {
  Peer peer;
  if (context.deadline() != std::chrono::system_clock::time_point::max()) {
    peer.deadline = absl::FromChrono(context.deadline());
  }
  peer.traceparent = MetadataOf(context, "traceparent").value_or("");
  for (const auto& [name, value] : context.client_metadata()) {
    if (name == access::kEndUserHeader)
      peer.presented.end_users.emplace_back(value.data(), value.size());
    if (name == access::kUpstreamTokenHeader)
      peer.presented.upstream_tokens.emplace_back(value.data(), value.size());
  }
  if (auto header = MetadataOf(context, "authorization")) {
    peer.presented.authorization = *std::move(header);
  } else if (const auto auth = context.auth_context()) {
    const auto pem = auth->FindPropertyValues("x509_pem_cert");
    if (!pem.empty()) ReadCertificate({pem[0].data(), pem[0].size()}, peer.presented);
  }
  return peer;
}

grpc::Status ToGrpc(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message()),
          RpcDetails(status)};
}

class UnaryCall : public grpc::ServerUnaryReactor {
 public:
  explicit UnaryCall(Peer peer) : peer_(std::move(peer)) {}

  Task<> Run(engine::Engine& engine, const Method& method, const Message& request,
             Message& response) {
    Finish(ToGrpc(co_await Invoke(engine, method, peer_, request, response)));
  }

 private:
  void OnCancel() override { *peer_.hangup = true; }
  void OnDone() override { delete this; }

  Peer peer_;
};

class WatchCall : public grpc::ServerWriteReactor<v1::WatchScanResponse> {
 public:
  WatchCall(engine::Engine& engine, const Peer& peer, const v1::WatchScanRequest& request)
      : loop_(engine.loop), hangup_(peer.hangup), watch_(engine, peer, request) {
    loop_.Spawn(WriteNext());
  }

 private:
  Task<> WriteNext() {
    auto next = co_await watch_.Next();
    if (!next.ok() || !next->has_value()) co_return Finish(ToGrpc(next.status()));
    response_ = **std::move(next);
    StartWrite(&response_);
  }

  void OnWriteDone(bool written) override {
    if (!written) return Finish(grpc::Status::CANCELLED);
    loop_.Spawn(WriteNext());
  }
  void OnCancel() override { *hangup_ = true; }
  void OnDone() override { delete this; }

  io::Loop& loop_;
  engine::Hangup hangup_;
  Watch watch_;
  v1::WatchScanResponse response_;
};

// Moves the call from gRPC's thread to the loop.
grpc::ServerUnaryReactor* Serve(engine::Engine& engine, string_view method, const Context& context,
                                const Message& request, Message& response) {
  auto* call = new UnaryCall(PeerOf(context));
  engine.loop.Spawn(call->Run(engine, *FindMethod(method), request, response));
  return call;
}

class Scans : public v1::ScanService::CallbackService {
 public:
  explicit Scans(engine::Engine& engine) : engine_(engine) {}

  grpc::ServerUnaryReactor* StartScan(Context* context, const v1::StartScanRequest* request,
                                      v1::StartScanResponse* response) override {
    return Serve(engine_, "StartScan", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* NextPage(Context* context, const v1::NextPageRequest* request,
                                     v1::NextPageResponse* response) override {
    return Serve(engine_, "NextPage", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* Report(Context* context, const v1::ReportRequest* request,
                                   v1::ReportResponse* response) override {
    return Serve(engine_, "Report", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* ResumeScan(Context* context, const v1::ResumeScanRequest* request,
                                       v1::ResumeScanResponse* response) override {
    return Serve(engine_, "ResumeScan", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* CancelScan(Context* context, const v1::CancelScanRequest* request,
                                       v1::CancelScanResponse* response) override {
    return Serve(engine_, "CancelScan", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* ListSources(Context* context, const v1::ListSourcesRequest* request,
                                        v1::ListSourcesResponse* response) override {
    return Serve(engine_, "ListSources", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* GetRecords(Context* context, const v1::GetRecordsRequest* request,
                                       v1::GetRecordsResponse* response) override {
    return Serve(engine_, "GetRecords", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* ListGaps(Context* context, const v1::ListGapsRequest* request,
                                     v1::ListGapsResponse* response) override {
    return Serve(engine_, "ListGaps", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* ReadJournal(Context* context, const v1::ReadJournalRequest* request,
                                        v1::ReadJournalResponse* response) override {
    return Serve(engine_, "ReadJournal", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* ListScans(Context* context, const v1::ListScansRequest* request,
                                      v1::ListScansResponse* response) override {
    return Serve(engine_, "ListScans", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* CountScans(Context* context, const v1::CountScansRequest* request,
                                       v1::CountScansResponse* response) override {
    return Serve(engine_, "CountScans", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* GetCaller(Context* context, const v1::GetCallerRequest* request,
                                      v1::GetCallerResponse* response) override {
    return Serve(engine_, "GetCaller", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* Ask(Context* context, const v1::AskRequest* request,
                                v1::AskResponse* response) override {
    return Serve(engine_, "Ask", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* DiffScans(Context* context, const v1::DiffScansRequest* request,
                                      v1::DiffScansResponse* response) override {
    return Serve(engine_, "DiffScans", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* DescribeSource(Context* context,
                                           const v1::DescribeSourceRequest* request,
                                           v1::DescribeSourceResponse* response) override {
    return Serve(engine_, "DescribeSource", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* ListTools(Context* context, const v1::ListToolsRequest* request,
                                      v1::ListToolsResponse* response) override {
    return Serve(engine_, "ListTools", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* CallTool(Context* context, const v1::CallToolRequest* request,
                                     v1::CallToolResponse* response) override {
    return Serve(engine_, "CallTool", *context, *request, *response);
  }
  grpc::ServerWriteReactor<v1::WatchScanResponse>* WatchScan(
      Context* context, const v1::WatchScanRequest* request) override {
    return new WatchCall(engine_, PeerOf(*context), *request);
  }

 private:
  engine::Engine& engine_;
};

class Worklists : public v1::WorklistService::CallbackService {
 public:
  explicit Worklists(engine::Engine& engine) : engine_(engine) {}

  grpc::ServerUnaryReactor* SealWorklist(Context* context, const v1::SealWorklistRequest* request,
                                         v1::SealWorklistResponse* response) override {
    return Serve(engine_, "SealWorklist", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* GetWorklist(Context* context, const v1::GetWorklistRequest* request,
                                        v1::GetWorklistResponse* response) override {
    return Serve(engine_, "GetWorklist", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* ListWorklists(Context* context, const v1::ListWorklistsRequest* request,
                                          v1::ListWorklistsResponse* response) override {
    return Serve(engine_, "ListWorklists", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* ListItems(Context* context, const v1::ListItemsRequest* request,
                                      v1::ListItemsResponse* response) override {
    return Serve(engine_, "ListItems", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* ApproveWorklist(Context* context,
                                            const v1::ApproveWorklistRequest* request,
                                            v1::ApproveWorklistResponse* response) override {
    return Serve(engine_, "ApproveWorklist", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* ClaimItems(Context* context, const v1::ClaimItemsRequest* request,
                                       v1::ClaimItemsResponse* response) override {
    return Serve(engine_, "ClaimItems", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* FileReceipt(Context* context, const v1::FileReceiptRequest* request,
                                        v1::FileReceiptResponse* response) override {
    return Serve(engine_, "FileReceipt", *context, *request, *response);
  }
  grpc::ServerUnaryReactor* SettleItem(Context* context, const v1::SettleItemRequest* request,
                                       v1::SettleItemResponse* response) override {
    return Serve(engine_, "SettleItem", *context, *request, *response);
  }

 private:
  engine::Engine& engine_;
};

std::shared_ptr<grpc::ServerCredentials> CredentialsFor(
    const std::optional<config::ListenerTls>& tls) {
  if (!tls) return grpc::InsecureServerCredentials();
  constexpr unsigned kRereadSeconds = 1;
  grpc::experimental::TlsServerCredentialsOptions options(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
          tls->key_file, tls->cert_file, tls->client_ca_file, kRereadSeconds));
  options.watch_identity_key_cert_pairs();
  if (!tls->client_ca_file.empty()) {
    options.watch_root_certs();
    // Not required: other callers come with tokens.
    options.set_cert_request_type(GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return grpc::experimental::TlsServerCredentials(options);
}

class Server : public GrpcServer {
 public:
  explicit Server(engine::Engine& engine)
      : loop_(engine.loop), scans_(engine), worklists_(engine) {}

  absl::Status Start(const config::Settings& settings, bool listens) {
    gpr_set_log_function(
        [](gpr_log_func_args* entry) { io::LogError("gRPC", {{"error", entry->message}}); });
    if (listens) {
      grpc::EnableDefaultHealthCheckService(true);
      grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    }
    grpc::ServerBuilder builder;
    builder.AddChannelArgument(GRPC_ARG_MAX_METADATA_SIZE, 32768);  // Room for the longest JWT.
    // Requests are read before their callers are known.
    builder.SetResourceQuota(grpc::ResourceQuota().Resize(settings.max_memory / 4));
    if (settings.max_connection_age) {
      builder.AddChannelArgument(
          GRPC_ARG_MAX_CONNECTION_AGE_MS,
          static_cast<int>(*settings.max_connection_age / absl::Milliseconds(1)));
    }
    // gRPC's own listener never accepts again once descriptors have run out.
    if (listens) {
      acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
          grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
          CredentialsFor(settings.tls));
    }
    builder.RegisterService(&scans_).RegisterService(&worklists_);
    server_ = builder.BuildAndStart();
    if (!server_) return absl::UnavailableError("cannot start gRPC; the log has the cause");
    if (!listens) return absl::OkStatus();
    ASSIGN_OR_RETURN(
        listener_,
        io::Listener::Open(
            loop_, settings.listen.host, settings.listen.port,
            [this](int listener, int connection) {
              grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters parameters{
                  listener, connection};
              acceptor_->HandleNewConnection(&parameters);
            }));
    return absl::OkStatus();
  }

  int port() const override { return listener_ ? listener_->port() : 0; }

  std::shared_ptr<grpc::Channel> Channel() override { return server_->InProcessChannel({}); }

  void SetReady(bool ready) override {
    grpc::HealthCheckServiceInterface* health = server_->GetHealthCheckService();
    if (health == nullptr) return;
    health->SetServingStatus("liveness", true);
    for (const char* name :
         {"", v1::ScanService::service_full_name(), v1::WorklistService::service_full_name()}) {
      health->SetServingStatus(name, ready);
    }
  }

  void Shutdown() override {
    if (listener_) loop_.Run(listener_->Close());
    server_->Shutdown(std::chrono::system_clock::now() + kShutdownPatience);
  }

 private:
  io::Loop& loop_;
  Scans scans_;
  Worklists worklists_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::shared_ptr<io::Listener> listener_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(engine::Engine& engine,
                                                              const config::Settings& settings,
                                                              bool listens) {
  auto server = std::make_unique<Server>(engine);
  RETURN_IF_ERROR(server->Start(settings, listens));
  return server;
}

}  // namespace pagewarden::api
