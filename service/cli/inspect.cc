// report, cancel, list, counts, sources, journal, gaps and records.
#include "service/base/times.h"
#include "service/cli/commands.h"
#include "service/cli/listing.h"
#include "service/cli/output.h"
#include "service/cli/records.h"
#include "service/cli/requests.h"
#include "service/cli/session.h"

namespace pagewarden::cli {
namespace {

constexpr size_t kIdsPerCall = 100;

absl::StatusOr<google::protobuf::Timestamp> SinceOf(const std::string& text) {
  ASSIGN_OR_RETURN(const auto span, DurationOf("--since", text));
  return ToProto(std::max(absl::Now() - FromProto(span), absl::UnixEpoch()));
}

absl::StatusOr<ExitCode> PrintFields(const client::Client& client, const Arguments& arguments) {
  v1::DescribeSourceRequest request;
  request.set_source(arguments.query.source);
  ASSIGN_OR_RETURN(*request.mutable_params(), ParamsOf(arguments.query.params));
  ASSIGN_OR_RETURN(const v1::DescribeSourceResponse response, client.DescribeSource(request));
  Entries entries(arguments);
  const std::string note = StrCat("Fields: ", Printable(response.note(), 1000), "\n");
  if (entries.in_words()) {
    RETURN_IF_ERROR(Print(StrCat(Describe(response.source()), "  ", note)));
  } else {
    PrintToError(note);
  }
  RETURN_IF_ERROR(entries.Add(response.fields()));
  return entries.Finish();
}

absl::StatusOr<ExitCode> PrintById(const client::Client& client, const Arguments& arguments) {
  ExitCode code = kDone;
  size_t ids_per_call = kIdsPerCall;
  std::vector<std::string> left = arguments.record_ids;
  std::vector<std::string> rows;
  while (!left.empty()) {
    v1::GetRecordsRequest request;
    request.set_scan_id(arguments.id);
    const auto rest = left.begin() + static_cast<ptrdiff_t>(std::min(ids_per_call, left.size()));
    request.mutable_ids()->Assign(left.begin(), rest);
    left.erase(left.begin(), rest);
    ASSIGN_OR_RETURN(*request.mutable_params(), ParamsOf(arguments.item_params));
    ASSIGN_OR_RETURN(const v1::GetRecordsResponse response, client.GetRecords(request));
    if (response.deferred_ids_size() == request.ids_size()) {
      if (request.ids_size() == 1)
        return absl::InvalidArgumentError(
            StrCat("too many records have the id ", Quoted(request.ids(0)), "; add --param"));
      ids_per_call = 1;
    }
    for (const v1::ScanRecord& record : response.records()) rows.push_back(record.json());
    left.insert(left.begin(), response.deferred_ids().begin(), response.deferred_ids().end());
    for (const std::string& id : response.missing_ids()) {
      PrintToError(StrCat("pagewarden: the scan kept no record ", Quoted(id), "\n"));
      code = kFailed;
    }
  }
  RowPrinter printer(arguments.format.value_or(Format::kJsonl));
  RETURN_IF_ERROR(printer.Print(rows));
  RETURN_IF_ERROR(printer.Finish());
  return code;
}

}  // namespace

absl::StatusOr<ExitCode> Report(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Session session,
                   Session::Open(arguments.target, Session::Needs::kStoredScans));
  ASSIGN_OR_RETURN(const v1::ScanReport report, ReportOf(session.client, arguments.id));
  RETURN_IF_ERROR(Print(arguments.json ? ProtoJson(report, false) : report.text()));
  return kDone;
}

absl::StatusOr<ExitCode> Cancel(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Session session,
                   Session::Open(arguments.target, Session::Needs::kStoredScans));
  v1::CancelScanRequest request;
  request.set_scan_id(arguments.id);
  ASSIGN_OR_RETURN(const v1::CancelScanResponse response, session.client.CancelScan(request));
  if (response.already_stopped())
    PrintToError("The scan had already stopped; nothing was cancelled.\n");
  RETURN_IF_ERROR(Print(response.status().claim() + "\n"));
  return kDone;
}

absl::StatusOr<ExitCode> List(const Arguments& arguments) {
  const ListArguments& list = arguments.list;
  ASSIGN_OR_RETURN(const int state, EnumOf("--state", list.state, *v1::Completion_descriptor()));
  ASSIGN_OR_RETURN(const int reason,
                   EnumOf("--stop-reason", list.stop_reason, *v1::StopReason_descriptor()));
  ASSIGN_OR_RETURN(const int verdict, EnumOf("--verdict", list.verdict, *v1::Verdict_descriptor()));
  v1::ListScansRequest request;
  if (list.since) {
    ASSIGN_OR_RETURN(*request.mutable_since(), SinceOf(*list.since));
  }
  ASSIGN_OR_RETURN(const Session session,
                   Session::Open(arguments.target, Session::Needs::kStoredScans));
  request.set_verdict(static_cast<v1::Verdict>(verdict));
  request.set_throttled(list.throttled);
  request.set_search(arguments.search);
  request.set_state(static_cast<v1::Completion>(state));
  request.set_stop_reason(static_cast<v1::StopReason>(reason));
  request.set_source(list.source);
  request.set_principal(list.principal);
  int listed = 0;
  Entries entries(arguments);
  do {
    request.set_page_size(list.limit == 0 ? 1000 : list.limit - listed);
    ASSIGN_OR_RETURN(const v1::ListScansResponse page, session.client.ListScans(request));
    RETURN_IF_ERROR(entries.Add(page.scans()));
    listed += page.scans_size();
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty() && (list.limit == 0 || listed < list.limit));
  if (!request.page_token().empty())
    PrintToError("There are older scans; raise --limit to see them.\n");
  return entries.Finish(json::Object().Bool("exhaustive", request.page_token().empty()));
}

absl::StatusOr<ExitCode> Counts(const Arguments& arguments) {
  v1::CountScansRequest request;
  if (arguments.list.since) {
    ASSIGN_OR_RETURN(*request.mutable_since(), SinceOf(*arguments.list.since));
  }
  ASSIGN_OR_RETURN(const Session session,
                   Session::Open(arguments.target, Session::Needs::kStoredScans));
  ASSIGN_OR_RETURN(const v1::CountScansResponse response, session.client.CountScans(request));
  Entries entries(arguments);
  RETURN_IF_ERROR(entries.Add(response.sources()));
  if (entries.in_words()) RETURN_IF_ERROR(Print(Describe(response.all())));
  RETURN_IF_ERROR(
      entries.Finish(json::Object().Bool("exhaustive", !response.incomplete())).status());
  if (!response.incomplete()) return kDone;
  PrintToError("An earlier release's scans are still being indexed, so these counts may be low.\n");
  return kPartial;
}

absl::StatusOr<ExitCode> Sources(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, Session::Needs::kSources,
                                                        arguments.query.source));
  if (!arguments.query.source.empty()) return PrintFields(session.client, arguments);
  v1::ListSourcesRequest request;
  request.set_search(arguments.search);
  Entries entries(arguments);
  RETURN_IF_ERROR(ForEachPage(session.client, &client::Client::ListSources, request,
                              [&](const auto& page) { return entries.Add(page.sources()); }));
  return entries.Finish();
}

absl::StatusOr<ExitCode> Journal(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Session session,
                   Session::Open(arguments.target, Session::Needs::kStoredScans));
  v1::ReadJournalRequest request;
  request.set_failed_only(arguments.failed);
  request.set_scan_id(arguments.id);
  request.set_page_size(1000);
  Entries entries(arguments);
  RETURN_IF_ERROR(ForEachPage(session.client, &client::Client::ReadJournal, request,
                              [&](const auto& page) { return entries.Add(page.entries()); }));
  return entries.Finish();
}

absl::StatusOr<ExitCode> Gaps(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Session session,
                   Session::Open(arguments.target, Session::Needs::kStoredScans));
  // A scan that is open or out of budget can have no gaps and still not be whole.
  ASSIGN_OR_RETURN(const v1::ScanReport report, ReportOf(session.client, arguments.id));
  v1::ListGapsRequest request;
  request.set_scan_id(report.scan_id());
  request.set_page_size(1000);
  Entries entries(arguments);
  RETURN_IF_ERROR(ForEachPage(session.client, &client::Client::ListGaps, request,
                              [&](const auto& page) { return entries.Add(page.gaps()); }));
  return entries.Finish(EvidenceOf(report, report.status()));
}

absl::StatusOr<ExitCode> Records(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Session session,
                   Session::Open(arguments.target, Session::Needs::kStoredScans));
  if (!arguments.record_ids.empty()) return PrintById(session.client, arguments);
  ASSIGN_OR_RETURN(const v1::ScanReport report, ReportOf(session.client, arguments.id));
  if (report.first_ref().empty()) {
    return absl::PermissionDeniedError("only the agent that started the scan may read its records");
  }
  if (report.query().aggregates_only() && arguments.format == Format::kJson)
    return absl::FailedPreconditionError("the scan is aggregates_only, so it kept no records");
  RowPrinter printer(arguments.format.value_or(Format::kJsonl));
  v1::ScanStatus status;
  RETURN_IF_ERROR(printer.Print(RecordsFrom(session.client, report.first_ref(), status)));
  ASSIGN_OR_RETURN(const v1::ScanReport after, ReportOf(session.client, report.scan_id()));
  RETURN_IF_ERROR(printer.Finish(EvidenceOf(after, status)));
  PrintToError(status.claim() + "\n");
  return ExitCodeOf(status);
}

}  // namespace pagewarden::cli
