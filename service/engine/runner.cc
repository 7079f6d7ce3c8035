#include "service/engine/runner.h"

#include <deque>

#include "service/access/revocation.h"
#include "service/engine/enrolment.h"
#include "service/io/log.h"
#include "service/io/metrics.h"
#include "service/io/system.h"
#include "service/scan/lifecycle.h"
#include "service/scan/state/owner.h"
#include "service/scan/state/stop.h"
#include "service/store/encryption.h"

namespace pagewarden::engine {
namespace {

// A waiting scan looks up this often, to notice a caller who has left.
constexpr absl::Duration kLongestSleep = absl::Seconds(1);
constexpr absl::Duration kFirstPause = absl::Milliseconds(50);
// Work past either of these goes to a worker. Below them, the way there and back costs more.
constexpr int64_t kHeavyBytes = 128'000;
constexpr absl::Duration kHeavyTime = absl::Milliseconds(2);

bool IsHeavy(const std::vector<std::string>& deltas, const std::vector<scan::Chunk>& chunks = {}) {
  size_t bytes = 0;
  for (const std::string& delta : deltas) bytes += delta.size();
  for (const scan::Chunk& chunk : chunks) bytes += chunk.bytes();
  return bytes > kHeavyBytes;
}

}  // namespace

Runner::Runner(Engine& engine, std::string scan_id)
    : engine_(engine),
      scan_id_(std::move(scan_id)),
      lease_(engine, scan_id_, wake_),
      transfers_(engine, scan_id_, wake_) {}

void Runner::Kick() {
  kicked_ = true;
  if (engine_.runners.draining() || std::exchange(busy_, true)) return;
  engine_.loop.Spawn(KeepLease(shared_from_this()));
  engine_.loop.Spawn(Drive(shared_from_this()));
}

void Runner::Interrupt(bool abort) {
  wake_.Notify();
  changed_.Notify();
  if (abort) transfers_.Abort();
}

void Runner::Recheck() {
  left_cleanly_ = false;
  lease_.Recheck();
}

const scan::Scan* Runner::AtRest() const {
  return !busy_ && CanSkipLoad() ? &state_.scan : nullptr;
}

Task<> Runner::KeepLease(std::shared_ptr<Runner> /*self*/) { co_await lease_.KeepAlive(); }

Task<> Runner::Drive(std::shared_ptr<Runner> /*self*/) {
  for (absl::Duration pause = kFirstPause;; pause = std::min(2 * pause, kLongestSleep)) {
    const absl::Status status = co_await HoldWhileWanted();
    if (status.ok()) break;
    if (pause == kFirstPause)
      io::LogWarning("a scan cannot go on", {{"scan_id", scan_id_}, {"error", status.message()}});
    demands_.Fail(status);
    state_.scan.clear_stop();  // It may not have been committed.
    changed_.Notify();
    TakeArrivals();
    // A response that Redis has not taken is worth keeping the lease for: any other replica would
    // fetch it again, and count that against upstream.
    if (ReasonOf(status) != v1::ERROR_REASON_STORE_UNAVAILABLE || !lease_.held() ||
        engine_.runners.draining() || absl::Now() >= deadline_ || !requests_.has_page_to_save())
      break;
    co_await wake_.Wait(pause);
  }
  while (transfers_.under_way()) {
    Interrupt(/*abort=*/true);
    co_await wake_.Wait(kLongestSleep);
  }
  TakeArrivals();
  transfers_.Clear();
  co_await lease_.Release();
  if (engine_.runners.draining() && state_.scan.background() && !finished()) {
    std::ignore = co_await engine_.roster.Put(store::Roster::Entry::Of(state_.scan), {});
  }
  busy_ = false;
  last_busy_ = absl::Now();
}

Task<absl::Status> Runner::HoldWhileWanted() {
  absl::StatusOr<HoldEnd> end;
  do {
    try {
      end = co_await Hold();
    } catch (const std::exception& error) {
      end = absl::InternalError(error.what());
    }
    requests_.DropCharged();
    // Callers kick again while they wait, so only a kick that came too late calls for another go.
  } while (end.ok() && (*end == HoldEnd::kOvertaken || (kicked_ && (finished() || IsWanted()))) &&
           !engine_.runners.draining());
  co_return end.status();
}

Result<Runner::HoldEnd> Runner::Hold() {
  kicked_ = false;
  const bool skips_load = CanSkipLoad();
  left_cleanly_ = false;
  if (!skips_load) {
    CO_ASSIGN_OR_RETURN(const bool can_go_on, co_await Load());
    if (!can_go_on) co_return HoldEnd::kDone;
  }
  CO_ASSIGN_OR_RETURN(const HoldEnd end, co_await Work());
  if (skips_load && end == HoldEnd::kOvertaken) {
    // The calls were checked against a state that Redis no longer has.
    demands_.Recall();
    changed_.Notify();
  }
  co_return end;
}

// Takes the lease. False if another holds it, or the scan has stopped.
Result<bool> Runner::Load() {
  CO_ASSIGN_OR_RETURN(auto stored, co_await lease_.Acquire());
  if (!stored) {
    kicked_ = false;
    co_return false;
  }
  scan::Scan& scan = state_.scan = std::move(stored->scan);
  committed_ = scan.progress();
  deadline_ = scan::Deadline(scan);
  writes_ = {};
  prepayment_.Forget();
  Reconcile();
  if (finished() || demands_.AnyMet(scan.log())) changed_.Notify();
  if (finished()) co_return false;
  CO_RETURN_IF_ERROR(store::Decrypt(engine_.settings->keys, scan.sealed(),
                                    store::EncryptionContext(scan), state_.secrets));
  CO_RETURN_IF_ERROR(co_await CatchUp());
  if (std::ranges::any_of(scan.terms(), &scan::Terms::spends_cursor)) {
    CO_ASSIGN_OR_RETURN(const std::string run, co_await engine_.scans.RunOfRedis(scan_id_));
    scan::NoteStoreRun(scan, run, absl::Now(), writes_);
  }
  co_return true;
}

// Brings the working set up to date with the deltas that other replicas committed.
Task<absl::Status> Runner::CatchUp() {
  const int deltas = state_.scan.log().deltas();
  for (const bool afresh : {false, true}) {
    if (afresh) working_set_ = {};
    for (bool readable = true; readable && working_set_.deltas() < deltas;) {
      CO_ASSIGN_OR_RETURN(const auto batch,
                          co_await engine_.scans.ReadDeltas(state_.scan, working_set_.deltas()));
      co_await Compute(IsHeavy(batch), [&] {
        for (const std::string& delta : batch) readable = readable && working_set_.Replay(delta);
      });
    }
    if (working_set_.IsCurrent(state_.scan)) co_return absl::OkStatus();
  }
  co_return Error(v1::ERROR_REASON_STATE_LOST, "the scan's record of seen ids is damaged");
}

Result<Runner::HoldEnd> Runner::Work() {
  using enum scan::Step::Kind;
  std::deque<RateLimiter::Ticket> tickets;  // By stage.
  while (std::ssize(tickets) < state_.scan.stages_size())
    tickets.emplace_back(engine_.rate_limiter, wake_);
  requests_.ClearPostponements();

  for (uint64_t wakes = wake_.count(); !lease_.overtaken();) {
    Authorize();
    const scan::Step step = co_await NextStep();
    if (step.kind == kRelease)
      kicked_ = !finished() && IsWanted();            // A call may have come meanwhile.
    if (step.kind == kWait && !lease_.held()) break;  // Nothing has shown the state to be current.
    if (step.kind == kSend && prepayment_.Spend(state_.scan, absl::Now())) SendCharged();
    if (NeedsCommit(step)) {
      CO_ASSIGN_OR_RETURN(const bool committed, co_await Commit(step.kind != kRelease));
      if (!committed) break;
    }
    switch (step.kind) {
      case kContinue:
        break;
      case kAskPermit:
        CO_RETURN_IF_ERROR(co_await Charge(*step.walk, tickets[step.stage]));
        break;
      case kSend:
        SendCharged();
        break;
      case kThrottled:
        co_await ShareThrottle(engine_, ContextOf(step.stage), step.until - absl::Now());
        break;
      case kYield:
        co_await engine_.background_pages.Pass(tenant());
        break;
      case kWait: {
        if (wake_.count() == wakes) transfers_.GiveRoomBack();
        const absl::Duration left = std::min(step.until, prepayment_.lapses()) - absl::Now();
        const bool needs_no_caller = state_.scan.background() && transfers_.under_way();
        co_await wake_.Wait(wakes, needs_no_caller ? left : std::min(left, kLongestSleep));
        wakes = wake_.count();
        requests_.ClearPostponements();
        break;
      }
      case kRelease:
        left_cleanly_ = !finished();
        if (finished()) co_await Retire();
        co_return HoldEnd::kDone;
    }
  }
  co_return HoldEnd::kOvertaken;
}

// A request that has its slot of a rate must not queue for a worker, or it would leave together
// with later ones. So nothing is judged after a charge, and heavy writes are committed before it.
Task<scan::Step> Runner::NextStep() {
  if (!requests_.has_charged()) TakeArrivals();
  const bool wanted = IsWanted();
  const std::optional<int64_t> to_judge = transfers_.BytesToJudge(state_.scan);
  const bool admits = to_judge || std::ranges::any_of(state_.scan.walks(), &scan::Walk::has_held);
  const bool is_heavy =
      admits && !requests_.has_charged() && (judging_is_slow_ || to_judge > kHeavyBytes);
  scan::Step step;
  co_await Compute(is_heavy, [&] {
    const scan::Context context = NewContext();
    const int inspected = state_.scan.progress().records_inspected();
    step = scan::NextStep(context, requests_, wanted);
    if (state_.scan.progress().records_inspected() != inspected)
      judging_is_slow_ = absl::Now() - context.now > kHeavyTime;
  });
  if (step.kind == scan::Step::Kind::kAskPermit && plan_.sources[step.stage]->rate &&
      !requests_.has_charged() && IsHeavy(writes_.deltas, writes_.chunks))
    step = {scan::Step::Kind::kYield};
  co_return step;
}

bool Runner::NeedsCommit(const scan::Step& step) const {
  using enum scan::Step::Kind;
  if (step.kind == kWait) return !writes_.empty() || absl::Now() >= prepayment_.lapses();
  return step.kind == kSend || step.kind == kYield || step.kind == kRelease;
}

// Charges the walk's next request, if it gets a permit.
Task<absl::Status> Runner::Charge(scan::Walk& walk, RateLimiter::Ticket& ticket) {
  if (!transfers_.MakeRoom(walk.stage(), tenant())) {
    requests_.Postpone(walk.stage(), absl::InfiniteFuture());
    co_return absl::OkStatus();
  }
  RequestContext context = ContextOf(walk.stage());
  CO_ASSIGN_OR_RETURN(Permit permit, co_await AskPermit(engine_, context, &state_.scan, ticket));
  if (auto* stop = std::get_if<v1::Stop>(&permit)) {
    scan::StopSoon(state_.scan, std::move(*stop));
  } else if (const auto* wait = std::get_if<absl::Duration>(&permit)) {
    requests_.Postpone(walk.stage(), absl::Now() + *wait);
  } else if (engine_.settings == context.settings) {
    Authorize();  // A token may have expired meanwhile.
    const std::string attempt = io::RandomHex(8);
    requests_.Charge({NewContext(), walk}, attempt, Traceparent());
    transfers_.Prepare(attempt, std::move(context),
                       std::get<upstream::Credential>(std::move(permit)));
  }
  co_return absl::OkStatus();
}

void Runner::SendCharged() {
  for (scan::Request& request : requests_.TakeCharged())
    transfers_.Send(std::move(request), /*paced=*/state_.scan.background());
}

void Runner::TakeArrivals() {
  for (Transfers::Arrival& arrival : transfers_.TakeArrivals()) {
    if (arrival.is_piece) {
      requests_.SetPiece(arrival.attempt, std::move(arrival.outcome));
    } else {
      prepayment_.NoteResponse(arrival.took);
      requests_.SetOutcome(arrival.attempt, std::move(arrival.outcome));
    }
  }
}

// False if the scan or its lease changed meanwhile; the state must then be loaded again.
Result<bool> Runner::Commit(bool keep_lease) {
  scan::Scan& scan = state_.scan;
  *scan.mutable_sealed() =
      store::Encrypt(engine_.settings->keys, state_.secrets, store::EncryptionContext(scan));
  scan::Writes writes = std::exchange(writes_, {});
  store::Changes changes;
  co_await Compute(IsHeavy(writes.deltas, writes.chunks), [&] {
    changes = store::Changes::Of(scan, writes);
    writes.deltas.clear();
  });
  const bool has_records = !writes.chunks.empty();
  if (owner_ == nullptr) writes.chunks.clear();  // Its access has been revoked.
  Handover handover(demands_, scan, writes.chunks);
  changes.read = handover.read();
  writes = {};

  const int records_per_page = scan.log().records() / std::max(scan.progress().pages(), 1);
  prepayment_.BeforeCommit(scan, owner_ != nullptr ? plan_.sources[0].get() : nullptr,
                           keep_lease && IsWanted(records_per_page), absl::Now());
  const auto committed = co_await lease_.Commit(scan, std::move(changes), keep_lease);
  if (!committed.value_or(false)) co_return committed;
  prepayment_.AfterCommit(scan);
  handover.Complete(scan);

  metrics::ScanAdvanced(scan.query().source(), committed_, scan.progress());
  const bool is_first_throttle = committed_.throttled() == 0 && scan.progress().throttled() > 0;
  committed_ = scan.progress();
  Reconcile();
  if (finished()) co_return true;  // Callers are told once it has been retired.
  if (has_records && demands_.AnyMet(scan.log())) changed_.Notify();
  if (is_first_throttle) std::ignore = co_await engine_.index.Put(scan);
  co_return true;
}

// For a state that is the one in Redis.
void Runner::Reconcile() {
  TakeArrivals();
  requests_.ForgetSettled(state_.scan);
  transfers_.Reconcile(state_.scan, requests_);
}

// Tidies up after a stop. Whatever fails here lapses by itself.
Task<> Runner::Retire() {
  const scan::Scan& scan = state_.scan;
  io::LogInfo("scan stopped", {{"scan_id", scan_id_},
                               {"source", scan.query().source()},
                               {"reason", NameOf(scan.stop().reason())},
                               {"pages", StrCat(scan.progress().pages())},
                               {"records", StrCat(scan.progress().records_inspected())}});
  co_await Withdraw(engine_, scan);
  changed_.Notify();
  co_await Compute(judging_is_slow_, [this] { working_set_ = {}; });
}

Task<> Runner::Compute(bool is_heavy, const std::function<void()>& work) {
  if (is_heavy) co_return co_await engine_.workers.Run(tenant(), work);
  work();
}

// Decides afresh whether the scan may go on, and stops it if not.
void Runner::Authorize() {
  if (finished()) return;
  settings_ = engine_.settings;
  scan::Sources sources = settings_->SourcesOf(state_.scan);
  owner_ = access::Enforce(settings_->policy, sources, state_.scan, absl::Now(), writes_);
  if (owner_ != nullptr && plan_.sources != sources)
    plan_ = scan::Plan::For(state_.scan, std::move(sources)).value();
}

RequestContext Runner::ContextOf(int stage) const {
  const auto& given = state_.secrets.given();
  return {settings_, owner_, plan_.sources[stage], scan::AccountName(state_.scan.owner()),
          given.contains(stage) ? given.at(stage).token() : ""};
}

bool Runner::IsWanted(int records_to_come) const {
  return !engine_.runners.draining() &&
         (state_.scan.background() ||
          demands_.FirstBeyond(state_.scan.log().records() + records_to_come) != nullptr);
}

// Up to its first commit, a runner that works from a stale state must have spent nothing: no quota,
// no slot of a rate. Single-use cursors and WAIT need the checks that come with a load.
bool Runner::CanSkipLoad() const {
  return left_cleanly_ && !state_.scan.background() && settings_ == engine_.settings &&
         owner_ != nullptr && !engine_.redis.waits_for_replicas() &&
         !store::Accounts::CountRequests(settings_->policy, *owner_) &&
         std::ranges::none_of(state_.scan.terms(), &scan::Terms::spends_cursor) &&
         std::ranges::none_of(plan_.sources,
                              [](const auto& source) { return source->rate.has_value(); });
}

// Of the call that causes the next request, or else of the one that started the scan.
std::string Runner::Traceparent() const {
  const auto demand =
      state_.scan.background() ? nullptr : demands_.FirstBeyond(state_.scan.log().records());
  return demand && !demand->traceparent.empty() ? demand->traceparent : state_.scan.traceparent();
}

}  // namespace pagewarden::engine
