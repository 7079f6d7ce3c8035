#include "service/cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "service/base/text.h"
#include "service/cli/commands.h"

namespace pagewarden::cli {
namespace {

class Parser {
 public:
  explicit Parser(Arguments& arguments) : args_(arguments) {
    app_.require_subcommand(1);
    app_.set_version_flag("--version", "pagewarden " PAGEWARDEN_VERSION);
    app_.footer(
        "Examples:\n"
        "  pagewarden demo\n"
        "  pagewarden scan github_repos org=acme --all   # with GITHUB_TOKEN set\n"
        "  pagewarden scan projects org=acme --config pagewarden.yaml --all > projects.jsonl\n"
        "  pagewarden serve --config pagewarden.yaml\n\n"
        "Exit codes: 0 done, 3 the scan is partial, 2 a wrong call or configuration, 1 anything "
        "else.");
    AddServiceCommands();
    AddDraftCommands();
    AddScan();
    AddScanCommands();
    AddAskCommands();
    AddWorklistCommands();
  }

  std::variant<Command, ExitCode> Parse(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0) return static_cast<ExitCode>(app_.exit(error));
      std::cerr << (argc == 1 ? app_.help() : "pagewarden: " + Explain(error, argv[1]) + "\n");
      return kMisused;
    }
    return chosen_;
  }

 private:
  std::string Explain(const CLI::ParseError& error, const std::string& first) const {
    std::string command;
    for (const CLI::App* app = &app_; !app->get_subcommands().empty();
         app = app->get_subcommands()[0]) {
      command += " " + app->get_subcommands()[0]->get_name();
    }
    if (!command.empty())
      return StrCat(Printable(error.what(), 500), "; see pagewarden", command, " --help");
    std::vector<std::string> names;
    for (const CLI::App* command : app_.get_subcommands({})) names.push_back(command->get_name());
    return "there is no command " + Quoted(first) + "; did you mean " +
           Quoted(Nearest(first, names)) + "?";
  }

  CLI::App& Add(CLI::App& parent, const std::string& name, Command command,
                const std::string& summary, const std::vector<std::string>& examples) {
    CLI::App& app = *parent.add_subcommand(name, summary);
    app.footer("Examples:\n  pagewarden " + absl::StrJoin(examples, "\n  pagewarden "));
    app.callback([this, command] { chosen_ = command; });
    return app;
  }

  // A command that talks to a service. `id` names its first argument, if it has one.
  CLI::App& AddClient(CLI::App& parent, const std::string& name, Command command,
                      const std::string& id, const std::string& summary,
                      const std::vector<std::string>& examples) {
    CLI::App& app = Add(parent, name, command, summary, examples);
    if (!id.empty()) app.add_option(id, args_.id)->required();
    Target& target = args_.target;
    const auto add = [&app](const char* flag, std::string& value, const char* type,
                            const char* help) {
      return app.add_option(flag, value, help)->type_name(type)->group("Service");
    };
    CLI::Option* config =
        add("-c,--config", target.config, "FILE", "Use this configuration's service");
    CLI::Option* server = add("-s,--server", target.server, "ADDRESS",
                              "Default: $PAGEWARDEN_SERVER, or 127.0.0.1:7420")
                              ->excludes(config);
    app.add_option("--provider", target.providers,
                   "With no file: its lists, from its usual variables")
        ->type_name("NAME")
        ->allow_extra_args(false)
        ->group("Service")
        ->excludes(config)
        ->excludes(server);
    add("--end-user", target.end_user, "NAME",
        "Whom to act for, with $PAGEWARDEN_UPSTREAM_TOKEN. Default: $PAGEWARDEN_END_USER");
    add("--token-file", target.token_file, "FILE",
        "The caller's token. Default: $PAGEWARDEN_TOKEN");
    app.add_flag("--tls", target.tls, "Use TLS with the system's roots")->group("Service");
    add("--ca-file", target.ca_file, "FILE", "Use TLS with these roots");
    CLI::Option* certificate = add("--cert-file", target.cert_file, "FILE", "A client certificate");
    certificate->needs(add("--key-file", target.key_file, "FILE", "Its key")->needs(certificate));
    return app;
  }

  CLI::Option* AddJson(CLI::App& app) {
    return app.add_flag("--json", args_.json, "Print proto JSON");
  }

  CLI::Option* AddFormat(CLI::App& app) {
    static const std::map<std::string, Format> kFormats = {{"jsonl", Format::kJsonl},
                                                           {"json", Format::kJson},
                                                           {"csv", Format::kCsv},
                                                           {"table", Format::kTable}};
    return app
        .add_option_function<std::string>(
            "--format", [this](const std::string& name) { args_.format = kFormats.at(name); },
            "jsonl, json, csv or table")
        ->type_name("FORMAT")
        ->transform(
            CLI::IsMember({"jsonl", "json", "csv", "table"}, CLI::ignore_case).description(""));
  }

  // For a command that otherwise prints its rows in words.
  CLI::App& AsListing(CLI::App& app) {
    AddFormat(app)->excludes(AddJson(app));
    return app;
  }

  void AddReport(CLI::App& app) {
    app.add_option("--report", args_.report_file, "Write the report there as proto JSON")
        ->type_name("FILE");
    AddFormat(app);
  }

  void AddBudget(CLI::App& app) {
    BudgetArguments& budget = args_.budget;
    const auto add = [&app](const char* flag, auto& value, const char* type, const char* help) {
      app.add_option(flag, value, help)->type_name(type)->group("Budget");
    };
    app.add_flag("--all", budget.all, "Ask for the ceiling of each limit not given")
        ->group("Budget");
    add("--max-pages", budget.max_pages, "N", "Pages");
    add("--max-records", budget.max_records, "N", "Distinct records inspected");
    add("--max-bytes", budget.max_bytes, "SIZE", "Response bodies, such as 50MB");
    add("--max-duration", budget.max_duration, "TIME", "Time while open, such as 90s");
    add("--max-requests", budget.max_requests, "N", "Pages, retries and redirects");
    add("--max-cost", budget.max_cost, "X", "In the source's cost_per_request");
    app.add_option("--purpose", args_.purpose, "Why; shown to reviewers");
    AddReport(app);
  }

  void AddServiceCommands() {
    CLI::App& serve =
        Add(app_, "serve", Serve, "Run the service",
            {"serve --config pagewarden.yaml", "serve --config pagewarden.yaml --data-dir state"});
    serve.add_option("--data-dir", args_.data_dir, "Keep the private Redis's data there")
        ->type_name("FOLDER");
    CLI::App& check =
        Add(app_, "check", Check, "Check a configuration with the service's own loader",
            {"check --config pagewarden.yaml", "check --config pagewarden.yaml --live",
             "check --config pagewarden.yaml --live projects org=acme"});
    CLI::Option* live = check.add_flag("--live", args_.live,
                                       "Also read a few pages of each source, to prove its paging");
    check.add_option("SOURCE", args_.query.source, "Only this source or provider")->needs(live);
    check.add_option("PARAMS", args_.query.params, "name=value");
    for (CLI::App* app : {&serve, &check}) {
      app->add_option("-c,--config", args_.target.config, "The configuration")
          ->type_name("FILE")
          ->required();
    }
    AddClient(
        app_, "mcp", Mcp, "", "Serve the Model Context Protocol on standard input and output",
        {"mcp --provider github", "mcp --config pagewarden.yaml", "mcp --server 127.0.0.1:7420"});
    CLI::App& demo = Add(app_, "demo", Demo, "Scan a bundled sample API; needs no network",
                         {"demo", "demo --serve"});
    CLI::Option* keeps_running =
        demo.add_flag("--serve", args_.serve, "Keep scanning, and serve the dashboard");
    demo.add_option("--port", args_.port, "The dashboard's port; 0 takes a free one")
        ->check(CLI::Range(0, 65535))
        ->capture_default_str()
        ->needs(keeps_running);
    CLI::App& sources = AsListing(AddClient(
        app_, "sources", Sources, "", "List what can be scanned, or show one source's fields",
        {"sources --config pagewarden.yaml", "sources --search 'deploy key'",
         "sources projects org=acme"}));
    sources.add_option("--search", args_.search, "Words in the name or description")
        ->type_name("TEXT")
        ->excludes(sources.add_option("SOURCE", args_.query.source));
    sources.add_option("PARAMS", args_.query.params, "name=value, for reading one page");
  }

  void AddDraftCommands() {
    DraftArguments& draft = args_.draft;
    CLI::App& providers =
        Add(app_, "providers", Providers,
            "List the built-in providers and how each was tested, or show one's lists",
            {"providers", "providers github"});
    CLI::Option* provider = providers.add_option("NAME", draft.input);
    providers.add_flag("--json", args_.json, "Print each list as a source")->needs(provider);
    Add(app_, "presets", Presets, "List the built-in sources, or print one",
        {"presets", "presets github"})
        .add_option("NAME", draft.input);
    CLI::App& probe = Add(
        app_, "probe", Probe, "Draft a source by making a few requests to a list",
        {"probe https://api.example.com/v1/projects --bearer-env EXAMPLE_TOKEN > pagewarden.yaml"});
    probe.add_option("URL", draft.input)->required();
    probe.add_option("-d,--data", draft.data, "POST this JSON object, which must only read")
        ->type_name("JSON");
    probe.add_option("--name", draft.name, "Of the source; the path's last word by default");
    CLI::App& import = Add(
        app_, "import", Import,
        "Draft sources from OpenAPI, Swagger, a Google discovery document or a botocore service",
        {"import openapi.yaml --base-url https://api.example.com --bearer-env EXAMPLE_TOKEN > "
         "pagewarden.yaml",
         "import https://api.example.com/openapi.json",
         "import botocore/data/dynamodb --region eu-west-1"});
    import
        .add_option("DESCRIPTION_FILE", draft.input,
                    "A file, a URL, or a botocore service's folder")
        ->required();
    import.add_option("--region", draft.region, "For botocore; us-east-1 by default")
        ->type_name("NAME");
    import
        .add_option("--base-url", draft.base_url,
                    "Where the API is, if not where the document says")
        ->type_name("URL");
    for (CLI::App* app : {&probe, &import}) {
      const auto add = [app](const char* flag, auto& value, const char* type, const char* help) {
        app->add_option(flag, value, help)
            ->type_name(type)
            ->allow_extra_args(false)
            ->group("Access");
      };
      add("-H,--header", draft.headers, "'NAME: VALUE'",
          "Unless it is known to be harmless, the draft has a placeholder for the value");
      add("--bearer-env", draft.bearer_env, "VARIABLE", "A bearer token");
      add("--bearer-file", draft.bearer_file, "FILE", "The same from a file");
      add("--header-env", draft.header_env, "NAME=VARIABLE", "A key in a header");
      add("--query-env", draft.query_env, "NAME=VARIABLE", "A key in the query");
      add("--basic-env", draft.basic_env, "USER=VARIABLE", "A user and a password");
      add("--ca-file", draft.ca_file, "FILE", "Roots to trust instead of the system's");
    }
  }

  void AddScan() {
    CLI::App& app = AddClient(
        app_, "scan", Scan, "",
        "Print a source's records as JSON Lines, and the report on standard error",
        {"scan projects org=acme --config pagewarden.yaml --all",
         "scan projects org=acme --where state=active --where 'stars>=100' --fields id,owner.login",
         "scan projects org=acme --all --count-by state --aggregates-only",
         "scan repos --across orgs --with protections --where '_with.protections empty' --all",
         "scan projects org=acme --stop-when 'name matches ^api-' --max-pages 50"});
    QueryArguments& query = args_.query;
    app.add_option("SOURCE", query.source)->required();
    app.add_option("PARAMS", query.params, "name=value");
    const auto add = [&app](const char* flag, auto& value, const char* type, const char* help) {
      return app.add_option(flag, value, help)
          ->type_name(type)
          ->allow_extra_args(false)
          ->group("Query");
    };
    const auto flag = [&app](const char* name, bool& value, const char* help) {
      app.add_flag(name, value, help)->group("Query");
    };
    add("--across", query.across, "A,B", "Scan under each record of these parents, nearest first")
        ->delimiter(',');
    add("--with", query.with, "CHILD", "Read this source for each record, into _with")
        ->delimiter(',');
    add("--each", query.each, "NAME=A,B", "Scan once for each value; a JSON array will do too");
    add("--page-size", query.page_size, "N", "Records to ask for in each page");
    add("--where", query.where, "CONDITION",
        "Keep only such records: FIELD then = != < <= > >= in contains matches exists or empty; "
        "\"not\" may go first, and \"or\" between whole conditions");
    add("--stop-when", query.stop_when, "CONDITION", "Stop after the page with such a record");
    add("--fields", query.fields, "A,B", "Print only these fields")->delimiter(',');
    add("--count-by", query.count_by, "FIELD", "Count the records for each value");
    add("--aggregate", query.aggregates, "SPEC",
        "FUNCTION[:FIELD[:GROUP]], with count, sum, min, max, mean or count_distinct");
    flag("--aggregates-only", query.aggregates_only, "Print the aggregates instead of the records");
    flag("--verify", query.verify, "Walk twice and compare the ids");
    flag("--parallel", query.parallel, "Read ranges of a long list side by side; needs split");
    add("--min-evidence", query.min_evidence, "LEVEL", "verified, stable or snapshot");
    add("--on-duplicate", query.on_duplicate, "POLICY", "keep-first, keep-newest or stop");
    flag("--restart-on-expiry", query.restart_on_expiry, "Go on from the source's checkpoint");
    app.add_flag("--background", args_.background,
                 "Leave it to the service, and print the scan's id");
    app.add_option("--label", args_.label,
                   "Then NAME is the newest such scan, and NAME~1 the one before")
        ->type_name("NAME");
    app.add_option("--keep", args_.keep, "How long to keep it, such as 7d")->type_name("TIME");
    AddBudget(app);
  }

  void AddScanCommands() {
    CLI::App& list = AddClient(app_, "list", List, "", "List scans, newest first",
                               {"list --verdict partial --source projects",
                                "list --throttled --since 24h", "list --search nightly"});
    list.add_option("--verdict", args_.list.verdict, "open, exhaustive, unproven or partial");
    list.add_flag("--throttled", args_.list.throttled, "Only scans that upstream throttled");
    list.add_option("--search", args_.search, "A scan's whole id or label")->type_name("TEXT");
    list.add_option("--state", args_.list.state, "open, complete or partial");
    list.add_option("--source", args_.list.source);
    list.add_option("--principal", args_.list.principal);
    list.add_option("--stop-reason", args_.list.stop_reason, "Such as rate-limited");
    list.add_option("--limit", args_.list.limit, "50 by default; 0 lists all")
        ->type_name("N")
        ->check(CLI::Range(0, 1'000'000'000).description(""));
    CLI::App& counts =
        AddClient(app_, "counts", Counts, "",
                  "Count each source's scans by verdict, the worst first", {"counts --since 7d"});
    for (CLI::App* app : {&list, &counts}) {
      AsListing(*app)
          .add_option("--since", args_.list.since, "Only scans started that lately, such as 24h")
          ->type_name("TIME");
    }
    AddJson(AddClient(app_, "report", Report, "SCAN_ID", "Show what a scan saw and did not see",
                      {"report $SCAN --json"}));
    CLI::App& resume = AddClient(
        app_, "resume", Resume, "SCAN_ID", "Go on with a scan, and print the records not yet read",
        {"resume $SCAN --max-pages 100 --purpose 'full inventory' >> projects.jsonl"});
    resume.add_flag("--from-start", args_.from_start,
                    "Print the records that were read before, too");
    AddBudget(resume);
    AddClient(app_, "cancel", Cancel, "SCAN_ID", "Stop a scan for good", {"cancel $SCAN"});
    AsListing(AddClient(app_, "journal", Journal, "SCAN_ID", "Show every request of a scan",
                        {"journal $SCAN", "journal $SCAN --failed"}))
        .add_flag("--failed", args_.failed, "Only the requests that failed");
    AsListing(AddClient(app_, "gaps", Gaps, "SCAN_ID",
                        "List the walks of a scan that failed or are unproven", {"gaps $SCAN"}));
    CLI::App& records = AddClient(app_, "records", Records, "SCAN_ID",
                                  "Print records that a scan kept", {"records $SCAN 17 42"});
    CLI::Option* ids = records.add_option("IDS", args_.record_ids,
                                          "These, whole. Without any, all as the query cuts them");
    AddItemParams(records)->needs(ids);
    AddFormat(records);
  }

  void AddAskCommands() {
    CLI::App& sql = AddClient(
        app_, "sql", Sql, "",
        "Answer one SQLite SELECT over scans; a table that is a source is scanned first",
        {"sql 'select login from users where login not in (select account from staff)' --all",
         "sql 'select key, size from o order by size desc limit 10' --table o=$SCAN --format table",
         R"(sql 'select count(*) from r' --table r='{"source": "repos", "across": ["orgs"]}' --all)"});
    sql.add_option("STATEMENT", args_.sql)->required();
    sql.add_option("--table", args_.tables, "A kept scan by id or label, or a query as JSON")
        ->type_name("NAME=SCAN_ID")
        ->allow_extra_args(false);
    sql.add_flag("--verify", args_.query.verify, "Walk twice where that is needed for proof");
    AddBudget(sql);
    CLI::App& diff =
        AddClient(app_, "diff", Diff, "OLD_SCAN",
                  "Print what changed between two scans of one query", {"diff nightly~1 nightly"});
    diff.add_option("NEW_SCAN", args_.new_scan_id)->required();
    AddReport(diff);
  }

  CLI::Option* AddItemParams(CLI::App& app) {
    return app
        .add_option("--param", args_.item_params, "Which record, where many walks have the id")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
  }

  void AddWorklistCommands() {
    CLI::App& parent = *app_.add_subcommand("worklist", "Act once on each record of a scan");
    parent.require_subcommand(1);
    parent.footer(
        "Examples:\n  pagewarden worklist seal $SCAN --job disable-inactive\n  pagewarden worklist "
        "claim $LIST");
    WorklistArguments& args = args_.worklist;
    const auto add = [&](const char* name, Command command, const char* summary,
                         const char* example) -> CLI::App& {
      return AddClient(parent, name, command, command == SealWorklist ? "SCAN_ID" : "WORKLIST_ID",
                       summary, {StrCat("worklist ", name, " ", example)});
    };
    CLI::App& seal =
        add("seal", SealWorklist, "Make a worklist of a stopped scan, and print its id",
            "$SCAN --job disable-inactive");
    seal.add_option("--job", args.job, "A job acts on a record once")->required();
    seal.add_flag("--idempotent", args.idempotent, "An item in doubt may be offered again");
    AddJson(seal);
    AsListing(AddClient(parent, "list", ListWorklists, "", "List worklists, newest first",
                        {"worklist list --awaiting-approval"}))
        .add_flag("--awaiting-approval", args.awaiting_approval,
                  "Only those that wait for an approver");
    AddJson(add("show", ShowWorklist, "Show a worklist's state", "$LIST"));
    CLI::App& items =
        add("items", ListItems, "Print its items as JSON Lines", "$LIST --state in-doubt");
    items.add_option("--state", args.state, "waiting, claimed, in-doubt, set-aside or receipted");
    AddFormat(items);
    add("approve", ApproveWorklist, "Accept a worklist whose scan is not exhaustive",
        "$LIST --note 'the rest can wait'")
        .add_option("--note", args.note);
    CLI::App& claim = add("claim", ClaimItems, "Take items to act on, and print them as JSON Lines",
                          "$LIST --max-items 10 --hold 2m");
    AddFormat(claim);
    claim.add_option("--max-items", args.max_items, "1 by default")->type_name("N");
    claim.add_option("--hold", args.hold, "Time for the receipts; 5m by default")
        ->type_name("TIME");
    CLI::App& receipt = add("receipt", FileReceipt, "Say what became of a claimed item",
                            "$LIST 42 done --claim-token $TOKEN");
    CLI::App& settle = add("settle", SettleItem, "Decide an item in doubt",
                           "$LIST 42 offer-again --note 'still enabled upstream'");
    for (CLI::App* app : {&receipt, &settle}) {
      app->add_option("ID", args.item, "The record's id")->required();
      app->add_option(
             "OUTCOME", args.outcome,
             app == &settle ? "done, failed, skipped or offer-again" : "done, failed or skipped")
          ->required();
      app->add_option("--note", args.note)->required(app == &settle);
    }
    AddItemParams(settle);
    receipt.add_option("--claim-token", args.claim_token, "From claim")->required();
  }

  Arguments& args_;
  CLI::App app_{"Pages through REST APIs within a budget, and says truthfully how far it got.",
                "pagewarden"};
  Command chosen_ = nullptr;
};

}  // namespace

std::variant<Command, ExitCode> ParseArguments(int argc, char** argv, Arguments& arguments) {
  return Parser(arguments).Parse(argc, argv);
}

}  // namespace pagewarden::cli
