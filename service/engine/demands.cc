#include "service/engine/demands.h"

#include "service/scan/report/report.h"

namespace pagewarden::engine {

v1::NextPageResponse Reading::Finish(const scan::Scan& scan) && {
  const int sent = ReadAfter().sent;
  v1::NextPageResponse response = std::move(delivery).Finish(scan, read);
  *response.mutable_status() = scan::StatusOf(scan, sent, absl::Now(), /*with_contents=*/true);
  return response;
}

void Demands::Add(const std::shared_ptr<Demand>& demand) {
  std::erase_if(demands_, [](const auto& earlier) { return earlier.expired(); });
  demands_.push_back(demand);
}

std::shared_ptr<Demand> Demands::FirstBeyond(int records) const {
  for (const auto& weak : demands_) {
    auto demand = weak.lock();
    if (demand && !*demand->hangup && demand->target > records) return demand;
  }
  return nullptr;
}

std::shared_ptr<Demand> Demands::FirstAt(int chunk) const {
  for (const auto& weak : demands_) {
    auto demand = weak.lock();
    if (demand && !*demand->hangup && demand->reading &&
        demand->reading->delivery.next().chunk == chunk)
      return demand;
  }
  return nullptr;
}

bool Demands::AnyMet(const stored::v1::Log& log) const {
  return std::ranges::any_of(demands_, [&log](const auto& weak) {
    const auto demand = weak.lock();
    return demand && (log.records() >= demand->target || log.bytes() >= demand->target_bytes);
  });
}

void Demands::Fail(const absl::Status& failure) {
  for (const auto& weak : demands_) {
    if (const auto demand = weak.lock()) demand->failure = failure;
  }
}

void Demands::Recall() {
  for (const auto& weak : demands_) {
    if (const auto demand = weak.lock()) demand->target = 0;
  }
}

Handover::Handover(const Demands& demands, const scan::Scan& scan,
                   const std::vector<scan::Chunk>& chunks) {
  if (chunks.empty()) return;
  demand_ = demands.FirstAt(scan.log().chunks() - static_cast<int>(chunks.size()));
  if (!demand_) return;
  demand_->in_handover = true;
  reading_ = std::exchange(demand_->reading, std::nullopt);
  for (const scan::Chunk& chunk : chunks) {
    if (reading_ && !reading_->delivery.full() && !reading_->delivery.Take(scan, chunk).ok())
      reading_.reset();
  }
  answers_ = reading_ && (reading_->delivery.has_enough() || !scan::IsOpen(scan));
}

Handover::~Handover() {
  if (demand_) demand_->in_handover = false;
}

std::optional<scan::ReadState> Handover::read() const {
  return answers_ && reading_ && !reading_->peeks ? std::optional(reading_->ReadAfter())
                                                  : std::nullopt;
}

void Handover::Complete(const scan::Scan& committed) {
  if (!reading_) return;
  if (answers_) {
    demand_->reply = std::move(*reading_).Finish(committed);
    demand_->target = 0;
  } else {
    demand_->reading = std::move(reading_);
  }
}

}  // namespace pagewarden::engine
