#pragma once

#include "service/cli/arguments.h"

namespace pagewarden::cli {

// serve.cc
absl::StatusOr<ExitCode> Serve(const Arguments& arguments);
absl::StatusOr<ExitCode> Check(const Arguments& arguments);

// scan.cc
absl::StatusOr<ExitCode> Scan(const Arguments& arguments);
absl::StatusOr<ExitCode> Resume(const Arguments& arguments);

// ask.cc
absl::StatusOr<ExitCode> Sql(const Arguments& arguments);
absl::StatusOr<ExitCode> Diff(const Arguments& arguments);

// inspect.cc
absl::StatusOr<ExitCode> Report(const Arguments& arguments);
absl::StatusOr<ExitCode> Cancel(const Arguments& arguments);
absl::StatusOr<ExitCode> List(const Arguments& arguments);
absl::StatusOr<ExitCode> Counts(const Arguments& arguments);
absl::StatusOr<ExitCode> Sources(const Arguments& arguments);
absl::StatusOr<ExitCode> Journal(const Arguments& arguments);
absl::StatusOr<ExitCode> Gaps(const Arguments& arguments);
absl::StatusOr<ExitCode> Records(const Arguments& arguments);

// worklist.cc
absl::StatusOr<ExitCode> SealWorklist(const Arguments& arguments);
absl::StatusOr<ExitCode> ShowWorklist(const Arguments& arguments);
absl::StatusOr<ExitCode> ListWorklists(const Arguments& arguments);
absl::StatusOr<ExitCode> ListItems(const Arguments& arguments);
absl::StatusOr<ExitCode> ApproveWorklist(const Arguments& arguments);
absl::StatusOr<ExitCode> ClaimItems(const Arguments& arguments);
absl::StatusOr<ExitCode> FileReceipt(const Arguments& arguments);
absl::StatusOr<ExitCode> SettleItem(const Arguments& arguments);

// draft.cc
absl::StatusOr<ExitCode> Presets(const Arguments& arguments);
absl::StatusOr<ExitCode> Probe(const Arguments& arguments);

// import.cc
absl::StatusOr<ExitCode> Import(const Arguments& arguments);

// providers.cc
absl::StatusOr<ExitCode> Providers(const Arguments& arguments);

// mcp.cc
absl::StatusOr<ExitCode> Mcp(const Arguments& arguments);

// demo.cc
absl::StatusOr<ExitCode> Demo(const Arguments& arguments);

// live_demo.cc
absl::StatusOr<ExitCode> LiveDemo(const Arguments& arguments);

}  // namespace pagewarden::cli
