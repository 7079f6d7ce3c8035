// The command line, parsed. Values that need more than CLI11's checks stay text until a command
// reads them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

namespace pagewarden::cli {

enum ExitCode : uint8_t { kDone = 0, kFailed = 1, kMisused = 2, kPartial = 3 };

enum class Format : uint8_t { kJsonl, kJson, kCsv, kTable };

// Where the service is.
struct Target {
  std::string config;
  std::string server;
  std::vector<std::string> providers;
  std::string end_user;
  std::string token_file;
  bool tls = false;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
};

struct BudgetArguments {
  bool all = false;
  std::optional<int> max_pages;
  std::optional<int> max_records;
  std::optional<int> max_requests;
  std::optional<std::string> max_bytes;
  std::optional<std::string> max_duration;
  std::optional<double> max_cost;
};

struct QueryArguments {
  std::string source;
  std::vector<std::string> params;
  std::vector<std::string> across;
  std::vector<std::string> with;
  std::vector<std::string> each;
  int page_size = 0;
  std::vector<std::string> where;
  std::vector<std::string> stop_when;
  std::vector<std::string> fields;
  std::vector<std::string> count_by;
  std::vector<std::string> aggregates;
  bool aggregates_only = false;
  std::string on_duplicate;
  std::string min_evidence;
  bool verify = false;
  bool parallel = false;
  bool restart_on_expiry = false;
};

struct WorklistArguments {
  std::string job;
  bool idempotent = false;
  bool awaiting_approval = false;
  std::string state;
  int max_items = 1;
  std::optional<std::string> hold;
  std::string item;
  std::string claim_token;
  std::string outcome;
  std::string note;
};

struct ListArguments {
  std::string state;
  std::string source;
  std::string principal;
  std::string stop_reason;
  std::string verdict;
  std::optional<std::string> since;
  bool throttled = false;
  int limit = 50;
};

struct DraftArguments {
  std::string input;  // A preset's name, a URL or a file.
  std::string name;
  std::string base_url;
  std::string region = "us-east-1";
  std::optional<std::string> data;
  std::vector<std::string> headers;
  std::string bearer_env;
  std::string bearer_file;
  std::string header_env;
  std::string query_env;
  std::string basic_env;
  std::string ca_file;
};

struct Arguments {
  Target target;
  BudgetArguments budget;
  QueryArguments query;
  WorklistArguments worklist;
  ListArguments list;
  DraftArguments draft;
  std::string id;  // A scan's or a worklist's.
  std::vector<std::string> record_ids;
  std::vector<std::string> item_params;  // To tell records of one id apart.
  std::string new_scan_id;
  std::string sql;
  std::vector<std::string> tables;
  std::string label;
  std::optional<std::string> keep;
  std::string search;
  std::optional<Format> format;
  std::string purpose;
  std::string report_file;
  std::string data_dir;
  int port = 7421;
  bool serve = false;
  bool live = false;
  bool background = false;
  bool from_start = false;
  bool failed = false;
  bool json = false;
};

// kInvalidArgument and the like come out as kMisused.
using Command = absl::StatusOr<ExitCode> (*)(const Arguments&);

// The command to run, or the exit code if help or an error has been printed.
std::variant<Command, ExitCode> ParseArguments(int argc, char** argv, Arguments& arguments);

}  // namespace pagewarden::cli
