// The connection and the RPCs.
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <future>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "pagewarden/client.h"
#include "pagewarden/rpc/v1/details.pb.h"
#include "pagewarden/v1/scan_service.grpc.pb.h"
#include "pagewarden/v1/worklist_service.grpc.pb.h"

namespace pagewarden::client {
namespace {

using ScanStub = v1::ScanService::Stub;
using WorklistStub = v1::WorklistService::Stub;

std::shared_ptr<grpc::Channel> Dial(const std::string& address, const Options& options) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Ends a watch whose peer has vanished. A server takes pings no more often than every 5 minutes.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 360'000);
  // A name with several addresses is several replicas.
  arguments.SetLoadBalancingPolicyName("round_robin");
  const bool tls = options.tls || !options.ca_pem.empty() || !options.cert_pem.empty();
  return grpc::CreateCustomChannel(
      address,
      tls ? grpc::SslCredentials({options.ca_pem, options.key_pem, options.cert_pem})
          : grpc::InsecureChannelCredentials(),
      arguments);
}

absl::Status FromGrpc(const grpc::Status& status) {
  absl::Status converted(static_cast<absl::StatusCode>(status.error_code()),
                         status.error_message());
  rpc::v1::Status details;
  details.ParseFromString(status.error_details());
  for (const auto& detail : details.details())
    converted.SetPayload(detail.type_url(), absl::Cord(detail.value()));
  return converted;
}

std::string RandomId() {
  std::random_device dice;
  return absl::StrCat(dice(), "-", dice(), "-", dice(), "-", dice());
}

}  // namespace

absl::Duration RetryDelayOf(const absl::Status& status) {
  rpc::v1::RetryInfo info;
  if (const auto detail = status.GetPayload("type.googleapis.com/google.rpc.RetryInfo"))
    info.ParseFromString(std::string(*detail));
  return absl::Seconds(info.retry_delay().seconds()) +
         absl::Nanoseconds(info.retry_delay().nanos());
}

class Client::Stubs {
 public:
  Stubs(const std::shared_ptr<grpc::Channel>& channel, Options options)
      : scans(channel), worklists(channel), channel_(channel), options_(std::move(options)) {}

  std::shared_ptr<Stubs> Fresh() const { return std::make_shared<Stubs>(channel_, options_); }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(Stub& stub,
                                grpc::Status (Stub::*rpc)(grpc::ClientContext*, const Request&,
                                                          Response*),
                                const Request& request, bool repeatable = true) const {
    Response response;
    absl::Status status = Repeat(
        repeatable, /*is_stream=*/false,
        [&](grpc::ClientContext& context) { return (stub.*rpc)(&context, request, &response); });
    if (!status.ok()) return status;
    return response;
  }

  absl::Status Repeat(bool repeatable, bool is_stream,
                      const std::function<grpc::Status(grpc::ClientContext&)>& attempt) const {
    // gRPC would abort the program.
    if (!std::ranges::all_of(options_.token, absl::ascii_isprint))
      return absl::InvalidArgumentError("the token must be printable ASCII");
    for (const auto& [name, value] : metadata) {
      if (!std::ranges::all_of(value, absl::ascii_isprint))
        return absl::InvalidArgumentError(name + " must be printable ASCII");
      if (name == "pagewarden-upstream-token" && value.find(',') != std::string::npos)
        return absl::InvalidArgumentError("an upstream token cannot hold a comma");
    }
    absl::Time give_up = absl::InfiniteFuture();
    for (absl::Duration pause = absl::Milliseconds(50);;
         pause = std::min(2 * pause, absl::Seconds(1))) {
      grpc::ClientContext context;
      if (!is_stream) context.set_deadline(absl::ToChronoTime(absl::Now() + options_.timeout));
      if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
      for (const auto& [name, value] : metadata) context.AddMetadata(name, value);
      const absl::Time began = absl::Now();
      const grpc::Status status = attempt(context);
      // A watch that ran for long before it broke has met a new outage.
      if (is_stream && absl::Now() - began > options_.patience) give_up = absl::InfiniteFuture();
      give_up = std::min(give_up, absl::Now() + options_.patience);
      if (!repeatable || status.error_code() != grpc::UNAVAILABLE ||
          absl::Now() + pause > give_up) {
        return FromGrpc(status);
      }
      absl::SleepFor(pause);
    }
  }

  ScanStub scans;
  WorklistStub worklists;
  std::vector<std::pair<std::string, std::string>> metadata;

 private:
  std::shared_ptr<grpc::Channel> channel_;
  Options options_;
};

Client::Client(const std::string& address, const Options& options)
    : Client(Dial(address, options), options) {}

Client::Client(const std::shared_ptr<grpc::Channel>& channel, const Options& options)
    : stubs_(std::make_shared<Stubs>(channel, options)) {}

Client Client::ForEndUser(const std::string& name,
                          const std::map<std::string, std::string>& upstream_tokens) const {
  Client client = *this;
  client.stubs_ = stubs_->Fresh();
  client.stubs_->metadata = {{"pagewarden-end-user", name}};
  for (const auto& [source, token] : upstream_tokens)
    client.stubs_->metadata.emplace_back("pagewarden-upstream-token",
                                         source.empty() ? token : absl::StrCat(source, " ", token));
  return client;
}

absl::StatusOr<v1::StartScanResponse> Client::StartScan(v1::StartScanRequest request) const {
  if (request.request_id().empty()) request.set_request_id(RandomId());
  return stubs_->Call(stubs_->scans, &ScanStub::StartScan, request);
}

absl::StatusOr<v1::NextPageResponse> Client::NextPage(const v1::NextPageRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::NextPage, request);
}

absl::StatusOr<v1::ReportResponse> Client::Report(const v1::ReportRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::Report, request);
}

absl::StatusOr<v1::ResumeScanResponse> Client::ResumeScan(
    const v1::ResumeScanRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::ResumeScan, request);
}

absl::StatusOr<v1::CancelScanResponse> Client::CancelScan(
    const v1::CancelScanRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::CancelScan, request);
}

absl::StatusOr<v1::ListSourcesResponse> Client::ListSources(
    const v1::ListSourcesRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::ListSources, request);
}

absl::StatusOr<v1::GetRecordsResponse> Client::GetRecords(
    const v1::GetRecordsRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::GetRecords, request);
}

absl::StatusOr<v1::ListGapsResponse> Client::ListGaps(const v1::ListGapsRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::ListGaps, request);
}

absl::StatusOr<v1::ReadJournalResponse> Client::ReadJournal(
    const v1::ReadJournalRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::ReadJournal, request);
}

absl::StatusOr<v1::ListScansResponse> Client::ListScans(const v1::ListScansRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::ListScans, request);
}

absl::StatusOr<v1::CountScansResponse> Client::CountScans(
    const v1::CountScansRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::CountScans, request);
}

absl::StatusOr<v1::GetCallerResponse> Client::GetCaller(const v1::GetCallerRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::GetCaller, request);
}

absl::StatusOr<v1::AskResponse> Client::Ask(v1::AskRequest request,
                                            const std::function<bool()>& is_wanted) const {
  if (request.request_id().empty()) request.set_request_id(RandomId());
  v1::AskResponse response;
  absl::Status status =
      stubs_->Repeat(/*repeatable=*/true, /*is_stream=*/false, [&](grpc::ClientContext& context) {
        auto call = std::async(std::launch::async,
                               [&] { return stubs_->scans.Ask(&context, request, &response); });
        while (is_wanted &&
               call.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
          if (!is_wanted()) context.TryCancel();
        }
        return call.get();
      });
  if (!status.ok()) return status;
  return response;
}

absl::StatusOr<v1::DiffScansResponse> Client::DiffScans(const v1::DiffScansRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::DiffScans, request);
}

absl::StatusOr<v1::DescribeSourceResponse> Client::DescribeSource(
    const v1::DescribeSourceRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::DescribeSource, request);
}

absl::StatusOr<v1::ListToolsResponse> Client::ListTools(const v1::ListToolsRequest& request) const {
  return stubs_->Call(stubs_->scans, &ScanStub::ListTools, request);
}

absl::StatusOr<v1::CallToolResponse> Client::CallTool(v1::CallToolRequest request) const {
  if (request.request_id().empty()) request.set_request_id(RandomId());
  return stubs_->Call(stubs_->scans, &ScanStub::CallTool, request);
}

absl::Status Client::WatchScan(const v1::WatchScanRequest& request,
                               const std::function<bool(const v1::ScanStatus&)>& on_status) const {
  return stubs_->Repeat(/*repeatable=*/true, /*is_stream=*/true, [&](grpc::ClientContext& context) {
    const auto stream = stubs_->scans.WatchScan(&context, request);
    bool wanted = true;
    for (v1::WatchScanResponse response; wanted && stream->Read(&response);)
      wanted = on_status(response.status());
    if (!wanted) context.TryCancel();
    const grpc::Status status = stream->Finish();
    return wanted ? status : grpc::Status::OK;
  });
}

absl::StatusOr<v1::SealWorklistResponse> Client::SealWorklist(
    const v1::SealWorklistRequest& request) const {
  return stubs_->Call(stubs_->worklists, &WorklistStub::SealWorklist, request);
}

absl::StatusOr<v1::GetWorklistResponse> Client::GetWorklist(
    const v1::GetWorklistRequest& request) const {
  return stubs_->Call(stubs_->worklists, &WorklistStub::GetWorklist, request);
}

absl::StatusOr<v1::ListWorklistsResponse> Client::ListWorklists(
    const v1::ListWorklistsRequest& request) const {
  return stubs_->Call(stubs_->worklists, &WorklistStub::ListWorklists, request);
}

absl::StatusOr<v1::ListItemsResponse> Client::ListItems(const v1::ListItemsRequest& request) const {
  return stubs_->Call(stubs_->worklists, &WorklistStub::ListItems, request);
}

absl::StatusOr<v1::ApproveWorklistResponse> Client::ApproveWorklist(
    const v1::ApproveWorklistRequest& request) const {
  return stubs_->Call(stubs_->worklists, &WorklistStub::ApproveWorklist, request);
}

absl::StatusOr<v1::ClaimItemsResponse> Client::ClaimItems(
    const v1::ClaimItemsRequest& request) const {
  return stubs_->Call(stubs_->worklists, &WorklistStub::ClaimItems, request, /*repeatable=*/false);
}

absl::StatusOr<v1::FileReceiptResponse> Client::FileReceipt(
    const v1::FileReceiptRequest& request) const {
  return stubs_->Call(stubs_->worklists, &WorklistStub::FileReceipt, request);
}

absl::StatusOr<v1::SettleItemResponse> Client::SettleItem(
    const v1::SettleItemRequest& request) const {
  return stubs_->Call(stubs_->worklists, &WorklistStub::SettleItem, request, /*repeatable=*/false);
}

}  // namespace pagewarden::client
