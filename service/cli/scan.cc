// scan and resume.
#include "service/cli/commands.h"
#include "service/cli/output.h"
#include "service/cli/records.h"
#include "service/cli/requests.h"
#include "service/cli/session.h"
#include "service/reduce/aggregator.h"
#include "service/scan/report/report.h"

namespace pagewarden::cli {
namespace {

std::vector<std::string> AggregateRows(const v1::ScanReport& report) {
  std::vector<std::string> rows;
  for (const v1::AggregateResult& result : report.aggregates()) {
    json::Object name;
    name.Text("aggregate", reduce::Describe(result.aggregate()));
    if (result.incomplete())
      name.Bool("incomplete", true).Text("reason", result.incomplete_reason());
    if (result.incomplete() && result.groups().empty() && result.value().empty())
      rows.push_back(name.Done());
    if (result.aggregate().group_by().empty())
      rows.push_back(json::Object(name).Raw("value", result.value()).Done());
    for (const auto& [group, value] :
         std::map<std::string, std::string>(result.groups().begin(), result.groups().end()))
      rows.push_back(json::Object(name).Text("group", group).Raw("value", value).Done());
  }
  return rows;
}

struct Reading {
  std::string scan_id;
  std::string ref;
  v1::Budget budget;
  bool aggregates_only;
};

// Prints the records from the reference on, and then the report.
absl::StatusOr<ExitCode> Follow(const Session& session, const Reading& reading, Format format,
                                ReportFile& report_file) {
  const std::string& scan_id = reading.scan_id;
  const ProgressBar bar(reading.budget);
  v1::ScanStatus last;
  const RowPrinter::Source records = RecordsFrom(session.client, reading.ref, last, &bar);
  RowPrinter printer(format);
  const absl::Status status =
      reading.aggregates_only
          ? records(/*peek=*/false, [](auto /*none*/) { return absl::OkStatus(); })
          : printer.Print(records);
  if (absl::IsCancelled(status) && status.message().empty()) return status;
  if (!status.ok())
    return absl::UnavailableError(
        StrCat(status.message(), "; the output of scan ", scan_id, " is partial"));
  ASSIGN_OR_RETURN(const v1::ScanReport report, ReportOf(session.client, scan_id));
  const v1::Stop& stop = report.status().stop();
  if (reading.aggregates_only) RETURN_IF_ERROR(printer.Print(AggregateRows(report)));
  RETURN_IF_ERROR(printer.Finish(EvidenceOf(report, last)));
  PrintToError(report.text());
  if (!session.ephemeral) {
    PrintToError(StrCat("Scan: ", scan_id, "\n"));
  } else if (stop.recovery() == v1::RECOVERY_RAISE_BUDGET) {
    PrintToError(
        "Only a running service can resume a scan, unless the configuration has data_dir. Here, "
        "run the command again with --all or a larger limit.\n");
  } else if (stop.reason() == v1::STOP_REASON_INCOMPLETE_COVERAGE) {
    PrintToError(
        "Only a running service can resume a scan or list all its gaps, unless the configuration "
        "has data_dir. Here, run the command again.\n");
  }
  RETURN_IF_ERROR(report_file.Write(report));
  return ExitCodeOf(report.status());
}

}  // namespace

absl::StatusOr<ExitCode> Scan(const Arguments& arguments) {
  v1::StartScanRequest request;
  ASSIGN_OR_RETURN(*request.mutable_query(), QueryOf(arguments.query));
  ASSIGN_OR_RETURN(*request.mutable_budget(), BudgetOf(arguments.budget));
  request.set_purpose(arguments.purpose);
  request.set_label(arguments.label);
  if (arguments.keep) {
    ASSIGN_OR_RETURN(*request.mutable_keep(), DurationOf("--keep", *arguments.keep));
  }
  if (arguments.background &&
      (!arguments.target.config.empty() || !arguments.target.providers.empty() ||
       !arguments.report_file.empty())) {
    return absl::InvalidArgumentError(
        "--background needs a running service, and takes neither --config nor --report");
  }
  ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target,
                                                        arguments.keep || !arguments.label.empty()
                                                            ? Session::Needs::kStoredScans
                                                            : Session::Needs::kSources,
                                                        arguments.query.source));
  ASSIGN_OR_RETURN(ReportFile report_file, ReportFile::Open(arguments.report_file));
  if (arguments.background && session.embedded)
    return absl::InvalidArgumentError("--background needs a running service");
  // A scan that cannot outlive the command may as well fetch while we print.
  request.set_background(arguments.background || session.ephemeral);
  ASSIGN_OR_RETURN(const v1::StartScanResponse scan, session.client.StartScan(request));
  if (!arguments.background)
    return Follow(
        session,
        {scan.scan_id(), scan.next_ref(), scan.budget(), request.query().aggregates_only()},
        arguments.format.value_or(Format::kJsonl), report_file);
  RETURN_IF_ERROR(Print(scan.scan_id() + "\n"));
  return kDone;
}

absl::StatusOr<ExitCode> Resume(const Arguments& arguments) {
  v1::ResumeScanRequest request;
  request.set_purpose(arguments.purpose);
  ASSIGN_OR_RETURN(*request.mutable_budget(), BudgetOf(arguments.budget));
  ASSIGN_OR_RETURN(const Session session,
                   Session::Open(arguments.target, Session::Needs::kStoredScans));
  ASSIGN_OR_RETURN(const v1::ScanReport before, ReportOf(session.client, arguments.id));
  ASSIGN_OR_RETURN(ReportFile report_file, ReportFile::Open(arguments.report_file));
  request.set_scan_id(before.scan_id());
  // The claim in a JSON document is about all the records.
  const bool from_start = arguments.from_start || arguments.format == Format::kJson;
  v1::ResumeScanResponse resumed;
  *resumed.mutable_budget() = before.budget();
  if (!scan::OnlyNeedsReading(before)) {
    ASSIGN_OR_RETURN(resumed, session.client.ResumeScan(request));
  }
  if (before.records_unconfirmed() > 0 && !from_start) {
    PrintToError(
        StrCat("The first ", Counted(before.records_unconfirmed(), "record"),
               " of this output may repeat earlier output: nothing shows that it arrived.\n"));
  }
  return Follow(session,
                {before.scan_id(), from_start ? before.first_ref() : before.unread_ref(),
                 resumed.budget(), before.query().aggregates_only()},
                arguments.format.value_or(Format::kJsonl), report_file);
}

}  // namespace pagewarden::cli
