// demo --serve: keeps the service busy with the sample API, as a few agents would.
#include "pagewarden/client.h"
#include "service/api/service.h"
#include "service/cli/commands.h"
#include "service/cli/conditions.h"
#include "service/cli/output.h"
#include "service/cli/sample_api.h"
#include "service/io/signals.h"

namespace pagewarden::cli {
namespace {

struct Chore {
  const char* source;
  const char* purpose;
  int max_pages;
  // Seals the inactive records into a worklist, and works through it once it may.
  bool acts = false;
};

constexpr std::array<Chore, 9> kChores = {{
    {"orders", "export orders for the monthly statement", 40},
    {"projects", "archive inactive projects", 10, true},
    {"events", "look for failed deliveries", 10},
    {"integrations", "disable inactive integrations", 10, true},
    {"tickets", "count open tickets", 10},
    {"orders", "sample recent orders", 8},
    {"projects", "a first look at the projects", 2},
    {"integrations-stable", "list every integration", 10},
    {"repos", "find repositories with no branch protection", 40},
}};

constexpr absl::Duration kTick = absl::Seconds(1);
constexpr int kTicksPerScan = 4;
// Bounds what the private Redis holds.
constexpr absl::Duration kRetention = absl::Minutes(30);

class Agents {
 public:
  explicit Agents(client::Client client) : client_(std::move(client)) {}

  absl::Status StartNextScan() {
    const Chore& chore = kChores[started_++ % kChores.size()];
    v1::StartScanRequest request;
    request.mutable_query()->set_source(chore.source);
    request.mutable_budget()->set_max_pages(chore.max_pages);
    request.mutable_budget()->set_max_records(2000);
    request.set_purpose(chore.purpose);
    request.set_background(true);
    if (request.query().source() == "repos") {
      request.mutable_query()->add_across("orgs");
      request.mutable_query()->add_with("protections");
      ASSIGN_OR_RETURN(*request.mutable_query()->add_where(),
                       ParseCondition("_with.protections empty"));
    }
    if (chore.acts) {
      ASSIGN_OR_RETURN(*request.mutable_query()->add_where(), ParseCondition("state=inactive"));
    }
    ASSIGN_OR_RETURN(const v1::StartScanResponse scan, client_.StartScan(request));
    if (chore.acts) jobs_.push_back({scan.scan_id(), StrCat("clean-up-", started_)});
    return absl::OkStatus();
  }

  // Takes each job one item further.
  void Act() {
    for (Job& job : jobs_) {
      const absl::StatusOr<bool> finished = ActOnce(job);
      // While the scan is open or the worklist awaits approval, it is only too early.
      job.over = finished.ok() ? *finished : !absl::IsFailedPrecondition(finished.status());
    }
    std::erase_if(jobs_, [](const Job& job) { return job.over; });
  }

 private:
  struct Job {
    std::string scan_id;
    std::string name;
    std::string worklist_id;
    bool over = false;
  };

  absl::StatusOr<bool> ActOnce(Job& job) {
    if (job.worklist_id.empty()) {
      v1::SealWorklistRequest seal;
      seal.set_scan_id(job.scan_id);
      seal.set_job(job.name);
      ASSIGN_OR_RETURN(const v1::SealWorklistResponse sealed, client_.SealWorklist(seal));
      job.worklist_id = sealed.worklist().worklist_id();
    }
    v1::ClaimItemsRequest claim;
    claim.set_worklist_id(job.worklist_id);
    ASSIGN_OR_RETURN(const v1::ClaimItemsResponse claimed, client_.ClaimItems(claim));
    if (claimed.items().empty()) return true;
    v1::FileReceiptRequest receipt;
    receipt.set_worklist_id(job.worklist_id);
    receipt.set_id(claimed.items(0).id());
    receipt.set_claim_token(claimed.items(0).claim_token());
    receipt.set_outcome(v1::OUTCOME_DONE);
    RETURN_IF_ERROR(client_.FileReceipt(receipt).status());
    return false;
  }

  client::Client client_;
  size_t started_ = 0;
  std::vector<Job> jobs_;
};

}  // namespace

absl::StatusOr<ExitCode> LiveDemo(const Arguments& arguments) {
  const io::Signals signals;
  SampleApi sample;
  ASSIGN_OR_RETURN(config::Settings settings, sample.Start());
  settings.listen.port = 0;
  settings.http_listen = {"127.0.0.1", arguments.port};
  settings.retention = kRetention;
  ASSIGN_OR_RETURN(const auto service,
                   api::Service::Start(std::move(settings), api::Service::Role::kReplica));

  Agents agents{client::Client(service->grpc().Channel())};
  // One of each, so that there is something to see at once.
  for (size_t i = 0; i < kChores.size(); ++i) RETURN_IF_ERROR(agents.StartNextScan());
  RETURN_IF_ERROR(
      Print(StrCat("The dashboard is at http://127.0.0.1:", service->http()->port(),
                   "/\nA scan of the sample API starts every few seconds. Ctrl-C stops.\n")));
  for (int tick = 1; signals.Wait(kTick) == io::Signals::kNothing; ++tick) {
    agents.Act();
    if (tick % kTicksPerScan == 0) RETURN_IF_ERROR(agents.StartNextScan());
  }
  return kDone;
}

}  // namespace pagewarden::cli
