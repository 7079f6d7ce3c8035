#include "service/engine/transfers.h"

#include "service/io/log.h"

namespace pagewarden::engine {

bool Transfers::MakeRoom(int stage, const std::string& tenant) {
  if (last_bytes_[stage] <= io::Room::kSmall) return true;
  if (!next_share_) next_share_ = std::make_unique<io::Room::Share>(engine_.room, tenant);
  return next_share_->Reserve(last_bytes_[stage], wake_);
}

void Transfers::Prepare(const std::string& attempt, RequestContext context,
                        upstream::Credential credential) {
  Flight& flight = flights_[attempt];
  flight.share = next_share_ && !next_share_->waits()
                     ? std::move(next_share_)
                     : std::make_unique<io::Room::Share>(engine_.room, context.principal->tenant);
  flight.context = std::move(context);
  flight.credential = std::move(credential);
}

void Transfers::Send(scan::Request request, bool paced) {
  flights_.at(request.attempt).phase = Phase::kUnderWay;
  engine_.loop.Spawn(Run(std::move(request), paced));
}

Task<> Transfers::Run(scan::Request request, bool paced) {
  Flight& flight = flights_.at(request.attempt);
  const absl::Time sent = absl::Now();
  const upstream::OutcomeSink on_piece = [&](scan::Outcome piece) -> Task<> {
    flight.holds_piece = true;
    flight.bytes = piece.bytes;
    arrivals_.push_back({request.attempt, std::move(piece), /*is_piece=*/true});
    wake_.Notify();
    while (flight.holds_piece && !flight.abort.requested)
      co_await flight.abort.signal.Wait(absl::InfiniteDuration());
  };
  scan::Outcome outcome;
  try {
    outcome = co_await Dispatch(engine_, flight.context, std::move(request.transfer),
                                flight.credential, &flight.abort, on_piece, flight.share.get());
  } catch (const std::exception& error) {
    io::LogWarning("a request failed", {{"scan_id", scan_id_}, {"error", error.what()}});
  }
  const absl::Duration took = absl::Now() - sent;
  if (flight.abort.requested && !outcome.reply) outcome = {.bytes = outcome.bytes};
  if (outcome.reply && outcome.reply->is_success())
    last_bytes_[request.stage] = flight.share->bytes();
  if (paced) co_await engine_.background_pages.Pass(flight.context.principal->tenant);
  flight.phase = Phase::kArrived;
  flight.bytes = outcome.bytes;
  arrivals_.push_back({request.attempt, std::move(outcome), /*is_piece=*/false, took});
  wake_.Notify();
}

std::vector<Transfers::Arrival> Transfers::TakeArrivals() {
  for (const Arrival& arrival : arrivals_) {
    if (!arrival.is_piece) flights_.at(arrival.attempt).phase = Phase::kTaken;
  }
  return std::exchange(arrivals_, {});
}

std::optional<int64_t> Transfers::BytesToJudge(const scan::Scan& scan) const {
  std::optional<int64_t> bytes;
  for (const auto& [attempt, flight] : flights_) {
    if ((flight.phase == Phase::kTaken || flight.holds_piece) && scan::Awaits(scan, attempt))
      bytes = bytes.value_or(0) + flight.bytes;
  }
  return bytes;
}

void Transfers::Reconcile(const scan::Scan& scan, const scan::Requests& requests) {
  for (auto& [attempt, flight] : flights_) {
    if (flight.phase != Phase::kUnderWay) continue;
    if (!scan::Awaits(scan, attempt)) flight.abort.Request();
    if (flight.holds_piece && !requests.HoldsPiece(attempt) &&
        std::ranges::count(arrivals_, attempt, &Arrival::attempt) == 0) {
      flight.holds_piece = false;
      flight.abort.signal.Notify();
    }
  }
  std::erase_if(flights_, [&scan](const auto& entry) {
    const Phase phase = entry.second.phase;
    return (phase == Phase::kCharged || phase == Phase::kTaken) && !scan::Awaits(scan, entry.first);
  });
}

void Transfers::GiveRoomBack() {
  if (next_share_ && !next_share_->waits()) next_share_.reset();
  for (auto& [attempt, flight] : flights_) {
    if (flight.phase == Phase::kCharged || flight.phase == Phase::kTaken) flight.share.reset();
  }
}

void Transfers::Abort() {
  for (auto& [attempt, flight] : flights_) {
    if (flight.phase == Phase::kUnderWay) flight.abort.Request();
  }
}

bool Transfers::under_way() const {
  return std::ranges::any_of(
      flights_, [](const auto& entry) { return entry.second.phase == Phase::kUnderWay; });
}

void Transfers::Clear() {
  flights_.clear();
  next_share_.reset();
}

}  // namespace pagewarden::engine
