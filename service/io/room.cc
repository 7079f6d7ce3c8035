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
  room_.used_ += bytes - bytes_;
  of_tenant_ += bytes - bytes_;
  wanted_ = bytes_ = bytes;
}

void Room::Grant() {
  // Then those that are under way, and then the tenant that holds the least.
  const auto rank = [this](const Share* share) {
    return std::tuple(share != overdrawn_, share->wanted_ > kSmall, share->bytes_ == 0,
                      share->of_tenant_);
  };
  while (!line_.empty()) {
    const auto first = std::ranges::min_element(line_, {}, rank);
    Share& share = **first;
    const int64_t most = share.wanted_ > kSmall ? capacity_ : 2 * capacity_;
    if (used_ + share.wanted_ - share.bytes_ > most) {
      if (overdrawn_ != nullptr && overdrawn_ != &share) return;
      overdrawn_ = &share;
    }
    line_.erase(first);
    share.Resize(share.wanted_);
    if (share.granted_ != nullptr) share.granted_->Notify();
  }
}

}  // namespace pagewarden::io
