#include "service/io/room.h"

#include <algorithm>

namespace pagewarden::io {

Room::Share::~Share() {
  if (room_.overdrawn_ == this) room_.overdrawn_ = nullptr;
  Trim(0);
}

bool Room::Share::Reserve(int64_t bytes, Signal& granted) {
  if (bytes <= bytes_) return true;
  if (!waits()) room_.line_.push_back(this);
  wanted_ = std::max(wanted_, bytes);
  granted_ = nullptr;
  room_.Grant();
  granted_ = &granted;
  return !waits();
}

void Room::Share::Trim(int64_t bytes) {
  if (waits()) room_.line_.remove(this);
  Resize(std::min(bytes, bytes_));
  room_.Grant();
}

void Room::Share::Resize(int64_t bytes) {
  room_.UsedBySize(bytes_) -= bytes_;
  room_.UsedBySize(bytes) += bytes;
  of_tenant_ += bytes - bytes_;
  wanted_ = bytes_ = bytes;
}

void Room::Grant() {
  // A quarter is kept from each tenant, since its upstream may hold its shares for a long time.
  const auto is_greedy = [this](const Share& share) {
    return share.wanted_ > kSmall &&
           share.of_tenant_ + share.wanted_ - share.bytes_ > capacity_ / 4 * 3;
  };
  // Then those that are under way, and then the tenant that holds the least.
  const auto rank = [&](const Share* share) {
    return std::tuple(share != overdrawn_, share->wanted_ > kSmall, is_greedy(*share),
                      share->bytes_ == 0, share->of_tenant_);
  };
  while (!line_.empty()) {
    const auto first = std::ranges::min_element(line_, {}, rank);
    Share& share = **first;
    const bool changes_room = share.bytes_ <= kSmall && share.wanted_ > kSmall;
    const int64_t more = share.wanted_ - (changes_room ? 0 : share.bytes_);
    if (UsedBySize(share.wanted_) + more > capacity_ || is_greedy(share)) {
      if (overdrawn_ != nullptr && overdrawn_ != &share) return;
      overdrawn_ = &share;
    }
    line_.erase(first);
    share.Resize(share.wanted_);
    if (share.granted_ != nullptr) share.granted_->Notify();
  }
}

}  // namespace pagewarden::io
