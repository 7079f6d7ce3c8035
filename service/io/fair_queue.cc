#include "service/io/fair_queue.h"

namespace pagewarden::io {

Task<> FairQueue::Wait(const std::string& tenant) {
  Lane& lane = lanes_[tenant];
  lane.used = std::max(lane.used, level_);
  Signal turn;
  lane.waiting.push_back(&turn);
  while (turn.count() == 0) co_await turn.Wait(absl::InfiniteDuration());
}

bool FairQueue::WakeNext() {
  Lane* next = nullptr;
  for (auto& [tenant, lane] : lanes_) {
    if (!lane.waiting.empty() && (next == nullptr || lane.used < next->used)) next = &lane;
  }
  if (next == nullptr) return false;
  level_ = next->used++;
  next->waiting.front()->Notify();
  next->waiting.pop_front();
  return true;
}

}  // namespace pagewarden::io
