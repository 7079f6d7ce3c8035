#include "service/scan/step.h"

#include "service/scan/relations/seeds.h"
#include "service/scan/state/budget.h"
#include "service/scan/state/stop.h"
#include "service/scan/tree.h"
#include "service/scan/walk/admission.h"
#include "service/scan/walk/exchange.h"
#include "service/scan/walk/retry.h"
#include "service/scan/walk/session.h"

namespace pagewarden::scan {
namespace {

using enum Step::Kind;

// What the walks that have no request in flight could do.
struct Survey {
  Walk* ready = nullptr;                // The best of those that can go on now.
  std::optional<absl::Time> later;      // When the first of those that must wait can.
  std::optional<absl::Time> next_poll;  // Unlike that, it is worth waiting for until the deadline.
  std::optional<v1::Stop> limit;        // What holds up the others.
};

// The requests in flight that will end by themselves. A download that waits for room for its
// records may not, and one that a stop would have to wait for could take long.
int RequestsRunning(const Scan& scan) {
  return static_cast<int>(std::ranges::count_if(scan.walks(), [&scan](const Walk& walk) {
    return IsInFlight(walk) && !walk.has_held() && !(IsDownloading(walk) && scan.has_stopping());
  }));
}

std::optional<Step> SettleOne(const Context& context, Requests& requests) {
  for (Walk& walk : *context.scan().mutable_walks()) {
    if (!IsInFlight(walk) || walk.has_held()) continue;
    if (const Outcome* piece = requests.PieceOf(walk);
        piece != nullptr && !context.scan().has_stopping()) {
      if (WaitsForBytes(context.scan(), walk, piece->bytes)) continue;
      SettlePiece({context, walk}, *piece);
      return Step{!IsOpen(context.scan()) ? kRelease : requests.has_charged() ? kSend : kYield};
    }
    Outcome* outcome = requests.OutcomeOf(walk);
    // Redis went back, and lost pieces that were let go. So the rest of this download is of no use.
    if (Outcome lost; requests.HasSkipped(walk)) {
      Settle({context, walk}, lost);
      return Step{kContinue};
    }
    if (outcome == nullptr || WaitsForBytes(context.scan(), walk, outcome->bytes)) continue;
    const int stage = walk.stage();
    const auto throttle = Settle({context, walk}, *outcome);
    if (outcome->reply) outcome->reply->Shrink();
    if (!throttle) return Step{kContinue};
    return Step{.kind = kThrottled, .stage = stage, .until = context.now + *throttle};
  }
  return std::nullopt;
}

Survey SurveyWalks(const Context& context, const Requests& requests) {
  Scan& scan = context.scan();
  std::vector<int> in_flight(scan.stages_size());
  for (const Walk& walk : scan.walks()) in_flight[walk.stage()] += IsInFlight(walk) ? 1 : 0;
  const bool has_room = RequestsRunning(scan) < context.plan.concurrency;
  // First what takes no request, then a page that others would starve of bytes. Then the least busy
  // stage, and the one nearest to the result.
  const auto rank = [&in_flight](const Walk& walk) {
    return std::tuple(!walk.has_held(), !walk.attempt().needs_all_bytes(), in_flight[walk.stage()],
                      -walk.stage());
  };

  Survey survey;
  for (Walk& walk : *scan.mutable_walks()) {
    if (((IsInFlight(walk) || !has_room) && !walk.has_held()) || IsHeldBack(context, walk))
      continue;
    if (survey.ready != nullptr && rank(*survey.ready) <= rank(walk)) continue;
    const double cost = context.plan.sources[walk.stage()]->cost_per_request;
    const absl::Time from = std::max(NotBefore(scan, walk), requests.postponed_until(walk.stage()));
    if (auto limit = UsedUpLimit(scan, NeedOf(scan, walk, cost), context.now)) {
      if (!survey.limit) survey.limit = std::move(limit);
    } else if (!walk.has_held() && from > context.now) {
      survey.later = std::min(survey.later.value_or(from), from);
    } else if (const absl::Time poll = absl::FromUnixMillis(walk.pass().job().poll_at());
               poll > context.now) {
      survey.next_poll = std::min(survey.next_poll.value_or(poll), poll);
    } else {
      survey.ready = &walk;
    }
  }
  return survey;
}

Step AdmitMore(const Turn& turn) {
  if (auto stop = AfterClosing(turn, AdmitHeld(turn))) Interrupt(turn, *std::move(stop));
  return {IsOpen(turn.scan()) && turn.walk.has_held() ? kYield : kContinue};
}

}  // namespace

void Requests::Charge(const Turn& turn, const std::string& attempt,
                      const std::string& traceparent) {
  // Time has passed since the limits were looked at.
  if (!IsOpen(turn.scan()) || turn.scan().has_stopping() || turn.now >= Deadline(turn.scan()))
    return;
  charged_.push_back({attempt, turn.walk.stage(), scan::Charge(turn, attempt, traceparent)});
  outcomes_[attempt] = std::nullopt;
}

void Requests::SetOutcome(const std::string& attempt, Outcome outcome) {
  pieces_.erase(attempt);
  outcomes_[attempt] = std::move(outcome);
}

void Requests::DropCharged() {
  for (const Request& request : TakeCharged()) {
    SetOutcome(request.attempt, {.kind = Outcome::Kind::kUnsent,
                                 .detail = "Redis did not confirm its charge, so it was not sent"});
  }
}

void Requests::ForgetSettled(const Scan& scan) {
  std::erase_if(pieces_, [&](const auto& entry) {
    return std::ranges::none_of(scan.walks(), [&](const Walk& walk) {
      return walk.attempt().in_flight() == entry.first &&
             entry.second.piece.start >= walk.attempt().bytes_streamed();
    });
  });
  std::erase_if(outcomes_,
                [&scan](const auto& entry) { return entry.second && !Awaits(scan, entry.first); });
}

bool Requests::has_page_to_save() const {
  return std::ranges::any_of(
      outcomes_, [](const auto& entry) { return !entry.second || entry.second->reply; });
}

absl::Time Requests::postponed_until(int stage) const {
  const auto found = postponed_.find(stage);
  return found == postponed_.end() ? absl::InfinitePast() : found->second;
}

Outcome* Requests::OutcomeOf(const Walk& walk) {
  const std::string& attempt = walk.attempt().in_flight();
  if (!outcomes_.contains(attempt)) SetOutcome(attempt, {.kind = Outcome::Kind::kLost});
  std::optional<Outcome>& outcome = outcomes_[attempt];
  return outcome ? &*outcome : nullptr;
}

bool Requests::HasSkipped(const Walk& walk) const {
  const std::string& attempt = walk.attempt().in_flight();
  const auto piece = pieces_.find(attempt);
  const std::optional<Outcome>& outcome = outcomes_.at(attempt);
  const int64_t start = piece != pieces_.end() ? piece->second.piece.start
                        : outcome              ? outcome->piece.start
                                               : 0;
  return start > walk.attempt().bytes_streamed();
}

const Outcome* Requests::PieceOf(const Walk& walk) const {
  const auto found = pieces_.find(walk.attempt().in_flight());
  const bool is_next =
      found != pieces_.end() && found->second.piece.start == walk.attempt().bytes_streamed();
  return is_next ? &found->second : nullptr;
}

bool Awaits(const Scan& scan, const std::string& attempt) {
  return std::ranges::any_of(
      scan.walks(), [&attempt](const Walk& walk) { return walk.attempt().in_flight() == attempt; });
}

Step NextStep(const Context& context, Requests& requests, bool wanted) {
  Scan& scan = context.scan();
  if (!IsOpen(scan)) return {kRelease};
  WriteOffPrepayment(scan, context.writes);
  if (HasManyWalks(scan) && TendWalks(context)) return {kContinue};
  if (const auto step = SettleOne(context, requests)) return *step;

  Survey survey =
      scan.has_stopping() ? Survey{.limit = scan.stopping()} : SurveyWalks(context, requests);
  // A download is one request, which is read to its end.
  wanted = wanted || std::ranges::any_of(scan.walks(), [](const Walk& walk) {
             return IsInFlight(walk) && walk.has_held();
           });
  if (survey.ready != nullptr && wanted) {
    const Turn turn(context, *survey.ready);
    if (!turn.walk.has_held() && ByteShare(turn) > 0)
      return {.kind = kAskPermit, .walk = &turn.walk, .stage = turn.walk.stage()};
    if (turn.walk.has_held() && !requests.has_charged()) return AdmitMore(turn);
  }
  if (requests.has_charged()) return {kSend};
  const absl::Time until = std::min(survey.later.value_or(absl::InfiniteFuture()),
                                    survey.next_poll.value_or(absl::InfiniteFuture()));
  if (RequestsRunning(scan) > 0) return {.kind = kWait, .until = until};
  if (survey.ready != nullptr) return {kRelease};

  if (survey.later) survey.limit = WaitPastDeadline(scan, *survey.later, context.now);
  if (survey.limit && !survey.next_poll)
    Halt(scan, *std::move(survey.limit), context.now, context.writes);
  if (!IsOpen(scan) || !wanted) return {kRelease};
  return {.kind = kWait, .until = std::min(until, Deadline(scan))};
}

}  // namespace pagewarden::scan
