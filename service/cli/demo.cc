// demo: scans the sample API through the real service, and prints what the service says.
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "pagewarden/client.h"
#include "service/api/service.h"
#include "service/cli/commands.h"
#include "service/cli/conditions.h"
#include "service/cli/output.h"
#include "service/cli/sample_api.h"
#include "service/cli/session.h"
#include "service/io/log.h"

namespace pagewarden::cli {
namespace {

class Tour {
 public:
  explicit Tour(client::Client client) : client_(std::move(client)) {}

  absl::Status Run() {
    RETURN_IF_ERROR(
        Print("1. A budget stops a scan, and the report says so. The scan asks for 2 pages.\n\n"));
    ASSIGN_OR_RETURN(v1::ScanReport report, Scan("projects", 2));
    RETURN_IF_ERROR(Show(report.text()));
    RETURN_IF_ERROR(
        Print("2. Resumed with a larger budget, it goes on from where it stopped.\n\n"));
    ASSIGN_OR_RETURN(report, Resume(report));
    RETURN_IF_ERROR(Show(report.text()));

    RETURN_IF_ERROR(Print(
        "3. Upstream answers 429 with Retry-After: 1. The service waits, and asks again.\n\n"));
    ASSIGN_OR_RETURN(report, Scan("tickets"));
    RETURN_IF_ERROR(Show(report.text()));
    RETURN_IF_ERROR(Print(
        "4. Upstream's cursor leads back to an earlier page. A plain loop would never end.\n\n"));
    ASSIGN_OR_RETURN(report, Scan("events"));
    RETURN_IF_ERROR(Show(report.text()));

    RETURN_IF_ERROR(Print(
        "5. A record is deleted mid-scan, so the offsets shift and record 51 slips between two\n"
        "   pages. The scan reaches the end, and does not claim to have seen everything.\n\n"));
    ASSIGN_OR_RETURN(report, Scan("integrations", 10, "state=inactive"));
    RETURN_IF_ERROR(
        Show(StrCat(report.status().claim(), "\nInactive: ", absl::StrJoin(ids_, ", "), "\n")));
    RETURN_IF_ERROR(Print(
        "6. The same again, with the source declared stable. The seam check finds the gap and\n"
        "   steps back over it.\n\n"));
    ASSIGN_OR_RETURN(report, Scan("integrations-stable", 10, "state=inactive"));
    RETURN_IF_ERROR(
        Show(StrCat(report.status().claim(), "\nInactive: ", absl::StrJoin(ids_, ", "), "\n")));

    RETURN_IF_ERROR(
        Print("7. Which repositories, in any organisation, have no branch protection? One scan "
              "reads every\n"
              "   list. One repository answers 403, so it is neither a match nor passed over in "
              "silence.\n\n"));
    v1::StartScanRequest request;
    request.mutable_query()->add_across("orgs");
    request.mutable_query()->add_with("protections");
    ASSIGN_OR_RETURN(report, Scan("repos", 100, "_with.protections empty", request));
    std::ranges::sort(ids_);
    RETURN_IF_ERROR(
        Show(StrCat(report.status().claim(), "\nUnprotected: ", absl::StrJoin(ids_, ", "), "\n")));

    RETURN_IF_ERROR(
        Print("8. A search yields at most 200 results for one query, and this one has 900. The "
              "service cuts\n"
              "   it into ranges, and checks their sum against the total.\n\n"));
    ASSIGN_OR_RETURN(report, Scan("search", 100));
    RETURN_IF_ERROR(Show(report.status().claim()));
    return Print(
        "To watch scans in the dashboard, run `pagewarden demo --serve`. To scan your own API, "
        "start\nwith `pagewarden probe --help`.\n");
  }

 private:
  static absl::Status Show(const std::string& lines) {
    return Print(StrCat(
        "   ", absl::StrReplaceAll(absl::StripTrailingAsciiWhitespace(lines), {{"\n", "\n   "}}),
        "\n\n"));
  }

  absl::StatusOr<v1::ScanReport> Scan(const std::string& source, int pages = 10,
                                      string_view where = "", v1::StartScanRequest request = {}) {
    request.mutable_query()->set_source(source);
    request.mutable_budget()->set_max_pages(pages);
    request.mutable_budget()->set_max_records(2000);
    if (!where.empty()) {
      ASSIGN_OR_RETURN(*request.mutable_query()->add_where(), ParseCondition(where));
    }
    ASSIGN_OR_RETURN(const v1::StartScanResponse scan, client_.StartScan(request));
    return Read(scan.scan_id(), scan.next_ref());
  }

  absl::StatusOr<v1::ScanReport> Resume(const v1::ScanReport& report) {
    v1::ResumeScanRequest request;
    request.set_scan_id(report.scan_id());
    request.mutable_budget()->set_max_pages(20);
    request.set_purpose("full inventory");
    RETURN_IF_ERROR(client_.ResumeScan(request).status());
    return Read(report.scan_id(), report.unread_ref());
  }

  absl::StatusOr<v1::ScanReport> Read(const std::string& scan_id, const std::string& ref) {
    v1::NextPageRequest request;
    request.set_ref(ref);
    ids_.clear();
    RETURN_IF_ERROR(client_
                        .Read(request,
                              [this](v1::NextPageResponse& page) {
                                for (const v1::ScanRecord& record : page.records())
                                  ids_.push_back(record.id());
                                return absl::OkStatus();
                              })
                        .status());
    return ReportOf(client_, scan_id);
  }

  client::Client client_;
  std::vector<std::string> ids_;  // From the last read.
};

}  // namespace

absl::StatusOr<ExitCode> Demo(const Arguments& arguments) {
  io::LogErrorsOnly();
  if (arguments.serve) return LiveDemo(arguments);
  SampleApi sample;
  ASSIGN_OR_RETURN(config::Settings settings, sample.Start());
  ASSIGN_OR_RETURN(const auto service,
                   api::Service::Start(std::move(settings), api::Service::Role::kEmbedded));
  RETURN_IF_ERROR(Tour(client::Client(service->grpc().Channel())).Run());
  return kDone;
}

}  // namespace pagewarden::cli
