#include "tests/simulation/replica.h"

#include "service/config/settings.h"
#include "service/scan/lifecycle.h"
#include "service/scan/records/delivery.h"
#include "service/scan/relations/stages.h"
#include "service/scan/report/report.h"
#include "service/scan/start.h"
#include "service/store/scan_format.h"

namespace pagewarden::simulation {

const scan::BudgetPolicy& Replica::Policy() {
  static const scan::BudgetPolicy policy{scan::BuiltInDefaults(), {}};
  return policy;
}

Replica::Replica(scan::State state, scan::Sources sources, Surroundings& surroundings, Dice& dice)
    : surroundings_(surroundings),
      dice_(dice),
      plan_(scan::Plan::For(state.scan, std::move(sources)).value()),
      state_(std::move(state)),
      ref_(scan::Reference::First(state_.scan).Text()) {
  state_.scan.set_format(store::FormatFor(state_.scan));
  Store();
}

Replica Replica::Start(const std::string& yaml, const v1::StartScanRequest& request,
                       Surroundings& surroundings, Dice& dice) {
  static std::map<std::string, config::Settings> parsed;
  if (!parsed.contains(yaml)) parsed[yaml] = config::ParseSettings(yaml, "simulation").value();
  scan::Sources sources;
  stored::v1::Owner owner;
  const std::vector<std::string> names = scan::StageNames(request.query()).value();
  for (const std::string& name : names) {
    sources.push_back(parsed[yaml].sources.at(name));
    owner.add_grants()->set_source(name);
  }
  const scan::Entropy entropy{std::string(24, '0'), Digest({StrCat(dice.Between(0, 1'000'000))}),
                              "seed"};
  return {scan::Start(request, owner, sources, Policy(), entropy, kStart).value(), sources,
          surroundings, dice};
}

v1::ScanStatus Replica::RunToStop() {
  while (scan::IsOpen(scan())) {
    Step();
    if (dice_.Percent(2)) Read(/*to_the_end=*/false);
  }
  Read(/*to_the_end=*/true);
  const auto requests =
      std::ranges::count(log_.journal, v1::JOURNAL_KIND_REQUEST, &v1::JournalEntry::kind);
  Require(requests == scan().progress().requests(), "the journal does not show every request");
  return scan::StatusOf(scan(), scan().log().records(), now_, /*with_contents=*/true);
}

void Replica::Step() {
  using enum scan::Step::Kind;
  Require(++steps_ < 100'000, "the scan does not end");
  const scan::Step step = scan::NextStep(NewContext(), requests_, /*wanted=*/dice_.Percent(95));
  if (step.kind == kSend && prepayment_.Spend(state_.scan, now_) && !Send()) return;
  if (step.kind == kAskPermit) {
    requests_.Charge({NewContext(), *step.walk}, StrCat(++attempts_), "");
  } else if (step.kind == kContinue || step.kind == kThrottled || !Commit()) {
    return;
  } else if (step.kind == kSend) {
    Send();
  } else if (step.kind == kWait) {
    Wait(step.until);
  }
}

bool Replica::Send() {
  for (const scan::Request& request : requests_.TakeCharged()) {
    if (surroundings_.Crashes()) {
      Crash();
      return false;
    }
    Answer answer = surroundings_.Serve(request.transfer);
    const absl::Time ends = now_ + answer.takes;
    transfers_.emplace(ends, Transfer{request.attempt, std::move(answer)});
  }
  return true;
}

void Replica::Wait(absl::Time until) {
  now_ = std::max(now_, transfers_.empty() ? until : std::min(until, transfers_.begin()->first));
  Require(now_ != absl::InfiniteFuture(), "the scan waits for nothing");
  while (!transfers_.empty() && transfers_.begin()->first <= now_) {
    Transfer& ended = unrecorded_.emplace_back(transfers_.extract(transfers_.begin()).mapped());
    prepayment_.NoteResponse(ended.answer.takes);
    requests_.SetOutcome(ended.attempt, std::move(ended.answer.outcome));
  }
}

bool Replica::Commit() {
  if (surroundings_.Crashes()) {
    Crash();
    return false;
  }
  prepayment_.BeforeCommit(state_.scan, plan_.sources[0].get(), dice_.Percent(90), now_);
  Store();
  prepayment_.AfterCommit(state_.scan);
  return true;
}

void Replica::Store() {
  store::UpgradeFormat(state_.scan, writes_.groups);
  stored_ = state_;
  std::ranges::move(writes_.chunks, std::back_inserter(log_.chunks));
  std::ranges::move(writes_.deltas, std::back_inserter(log_.deltas));
  std::ranges::move(writes_.journal, std::back_inserter(log_.journal));
  std::ranges::move(writes_.failed, std::back_inserter(log_.failed));
  std::ranges::move(writes_.unproven, std::back_inserter(log_.unproven));
  writes_ = {};
  requests_.ForgetSettled(state_.scan);
  std::erase_if(unrecorded_, [this](const Transfer& transfer) {
    if (scan::Awaits(state_.scan, transfer.attempt)) return false;
    if (transfer.answer.on_recorded) transfer.answer.on_recorded();
    return true;
  });
}

void Replica::Crash() {
  now_ += absl::Milliseconds(dice_.Between(0, 1500));
  state_.secrets = stored_.secrets;
  Require(store::DecodeScan(store::EncodeFrozen(stored_.scan), store::EncodeState(stored_.scan),
                            state_.scan),
          "the stored scan cannot be read");
  writes_ = {};
  requests_ = {};
  prepayment_.Forget();
  transfers_.clear();
  unrecorded_.clear();
  working_set_ = {};
  for (const std::string& delta : log_.deltas) working_set_.Replay(delta);
  Require(working_set_.IsCurrent(state_.scan), "the working set cannot be rebuilt");
}

void Replica::Cancel() {
  Crash();
  scan::Cancel(state_.scan, now_, writes_);
  Store();
}

void Replica::Read(bool to_the_end) {
  const scan::Scan& scan = stored_.scan;
  do {
    if (ref_.empty()) return;
    scan::Delivery delivery(scan, scan::Reference::Parse(ref_).value(),
                            {1, dice_.Between(1, 30), 1'000'000});
    while (!delivery.full() && delivery.next().chunk < scan.log().chunks()) {
      const auto chunk =
          scan::Chunk::Decode(log_.chunks.at(delivery.next().chunk).Encode()).value();
      Require(delivery.Take(scan, chunk).ok(), "a good reference was refused");
    }
    Require(delivery.full() || delivery.Reach(scan, nullptr).ok(), "a good reference was refused");
    const scan::ReadState before = std::exchange(read_, delivery.After(read_));
    const v1::NextPageResponse reply = std::move(delivery).Finish(scan, before);
    if (dice_.Percent(15)) {
      // The reply is lost. The caller repeats the reference, or has lost that too and asks for it.
      if (dice_.Percent(50)) ref_ = scan::ReportOf(scan, {read_}, true, now_).unread_ref();
      continue;
    }
    for (const v1::ScanRecord& record : reply.records()) surroundings_.Receive(record);
    ref_ = reply.next_ref().empty() ? reply.resume_ref() : reply.next_ref();
    if (reply.next_ref().empty()) return;
  } while (to_the_end);
}

v1::Budget Replica::Resume(double cost_per_request) {
  now_ += FromProto(scan().stop().retry_after()) + absl::Seconds(dice_.Between(0, 2));
  v1::ResumeScanRequest request;
  request.set_purpose("to finish");
  v1::Budget& budget = *request.mutable_budget() = state_.scan.allowance().budget();
  for (int attempt = 0; attempt < 20; ++attempt) {
    scan::Scan resumed = state_.scan;
    if (scan::Resume(resumed, request, Policy(), cost_per_request, now_, writes_).ok()) {
      state_.scan = std::move(resumed);
      Store();
      return budget;
    }
    budget.set_max_pages(budget.max_pages() + dice_.Between(0, 6));
    budget.set_max_records(budget.max_records() + dice_.Between(0, 9));
    budget.set_max_requests(budget.max_requests() + dice_.Between(0, 6));
    budget.set_max_bytes(budget.max_bytes() + dice_.Between(0, 2000));
    budget.set_max_cost(budget.max_cost() + dice_.Between(0, 9));
    budget.mutable_max_duration()->set_seconds(budget.max_duration().seconds() +
                                               dice_.Between(0, 9));
  }
  throw Violation("a resumable scan cannot be resumed");
}

}  // namespace pagewarden::simulation
