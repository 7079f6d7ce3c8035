// A blocking client for Pagewarden. Copies share one connection, and any thread may use one.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "pagewarden/v1/scan_service.pb.h"
#include "pagewarden/v1/worklist_service.pb.h"

namespace grpc {
class Channel;
}

namespace pagewarden::client {

struct Options {
  std::string token;
  // TLS is on if this is set or any of the PEM texts is. With no `ca_pem`, the system's roots
  // count.
  bool tls = false;
  std::string ca_pem;
  std::string cert_pem;
  std::string key_pem;
  absl::Duration timeout = absl::Minutes(1);
  // A call that is safe to repeat is repeated for this long while it fails with UNAVAILABLE.
  absl::Duration patience = absl::Seconds(10);
};

// Why a call failed; UNSPECIFIED if the failure was not the service's own.
v1::ErrorReason ReasonOf(const absl::Status& status);

// How long the service asks the caller to wait; zero if it does not say.
absl::Duration RetryDelayOf(const absl::Status& status);

// What a scan had collected when it turned out not to be exhaustive.
struct PartialScan {
  v1::ScanReport report;
  std::vector<v1::ScanRecord> records;
};

// Set if the status is CollectAll's refusal.
std::optional<PartialScan> PartialScanOf(const absl::Status& status);

class Client {
 public:
  // Connects on the first call.
  explicit Client(const std::string& address, const Options& options = {});
  explicit Client(const std::shared_ptr<grpc::Channel>& channel, const Options& options = {});

  // On the same connection, for one of the people that this program acts for. Their own tokens are
  // by source or provider, for sources with `auth: caller`.
  Client ForEndUser(const std::string& name,
                    const std::map<std::string, std::string>& upstream_tokens = {}) const;

  // Every record that the query keeps. Unless the scan is exhaustive it fails with kOutOfRange,
  // and PartialScanOf gives the report and the records.
  absl::StatusOr<std::vector<v1::ScanRecord>> CollectAll(const v1::StartScanRequest& request) const;

  // Follows references from `request.ref` until the scan has stopped and nothing is left, or until
  // `on_page` fails. Returns the last reply's status, which says what may be concluded. A
  // reply's records count as read once `on_page` has succeeded.
  using OnPage = std::function<absl::Status(v1::NextPageResponse&)>;
  absl::StatusOr<v1::ScanStatus> Read(v1::NextPageRequest request, const OnPage& on_page) const;

  // The answer with all its rows, once its tables have been scanned. Check `exhaustive`.
  absl::StatusOr<v1::Answer> Sql(v1::AskRequest request) const;
  absl::StatusOr<v1::Answer> Diff(const std::string& old_scan_id,
                                  const std::string& new_scan_id) const;

  // Claims items one at a time, calls `act` on each and files its outcome, until none is waiting.
  // If `act` fails, so does this, and that item is left to fall into doubt.
  using Act = std::function<absl::StatusOr<v1::Outcome>(const v1::Item&)>;
  absl::StatusOr<v1::ItemCounts> WorkThrough(const v1::ClaimItemsRequest& request,
                                             const Act& act) const;

  // The RPCs. StartScan, Ask and CallTool add a request_id if there is none, so that they can be
  // repeated.
  absl::StatusOr<v1::StartScanResponse> StartScan(v1::StartScanRequest request) const;
  absl::StatusOr<v1::NextPageResponse> NextPage(const v1::NextPageRequest& request) const;
  absl::StatusOr<v1::ReportResponse> Report(const v1::ReportRequest& request) const;
  absl::StatusOr<v1::ResumeScanResponse> ResumeScan(const v1::ResumeScanRequest& request) const;
  absl::StatusOr<v1::CancelScanResponse> CancelScan(const v1::CancelScanRequest& request) const;
  absl::StatusOr<v1::ListSourcesResponse> ListSources(const v1::ListSourcesRequest& request) const;
  absl::StatusOr<v1::GetRecordsResponse> GetRecords(const v1::GetRecordsRequest& request) const;
  absl::StatusOr<v1::ListGapsResponse> ListGaps(const v1::ListGapsRequest& request) const;
  absl::StatusOr<v1::ReadJournalResponse> ReadJournal(const v1::ReadJournalRequest& request) const;
  absl::StatusOr<v1::ListScansResponse> ListScans(const v1::ListScansRequest& request) const;
  absl::StatusOr<v1::CountScansResponse> CountScans(const v1::CountScansRequest& request) const;
  absl::StatusOr<v1::GetCallerResponse> GetCaller(const v1::GetCallerRequest& request) const;
  // It is cancelled once `is_wanted`, which is asked now and then, returns false.
  absl::StatusOr<v1::AskResponse> Ask(v1::AskRequest request,
                                      const std::function<bool()>& is_wanted = nullptr) const;
  absl::StatusOr<v1::DiffScansResponse> DiffScans(const v1::DiffScansRequest& request) const;
  absl::StatusOr<v1::DescribeSourceResponse> DescribeSource(
      const v1::DescribeSourceRequest& request) const;
  absl::StatusOr<v1::ListToolsResponse> ListTools(const v1::ListToolsRequest& request) const;
  absl::StatusOr<v1::CallToolResponse> CallTool(v1::CallToolRequest request) const;
  // Calls `on_status` after each change, until the scan stops or `on_status` returns false.
  absl::Status WatchScan(const v1::WatchScanRequest& request,
                         const std::function<bool(const v1::ScanStatus&)>& on_status) const;
  absl::StatusOr<v1::SealWorklistResponse> SealWorklist(
      const v1::SealWorklistRequest& request) const;
  absl::StatusOr<v1::GetWorklistResponse> GetWorklist(const v1::GetWorklistRequest& request) const;
  absl::StatusOr<v1::ListWorklistsResponse> ListWorklists(
      const v1::ListWorklistsRequest& request) const;
  absl::StatusOr<v1::ListItemsResponse> ListItems(const v1::ListItemsRequest& request) const;
  absl::StatusOr<v1::ApproveWorklistResponse> ApproveWorklist(
      const v1::ApproveWorklistRequest& request) const;
  absl::StatusOr<v1::ClaimItemsResponse> ClaimItems(const v1::ClaimItemsRequest& request) const;
  absl::StatusOr<v1::FileReceiptResponse> FileReceipt(const v1::FileReceiptRequest& request) const;
  absl::StatusOr<v1::SettleItemResponse> SettleItem(const v1::SettleItemRequest& request) const;

 private:
  class Stubs;
  std::shared_ptr<Stubs> stubs_;
};

}  // namespace pagewarden::client
