#include "service/io/room.h"

#include <algorithm>

namespace pagewarden::io {

Room::Share::~Share() {
  if (room_.overdrawn_ == this) room_.overdrawn_ = nullptr;
  Trim(0);
}

bool Room::Share::Reserve(int64_t bytes, Signal& granted) {
  if (bytes <= bytes_) return true;
  if (room_.overdrawn_ == this) {
    Resize(bytes);
    room_.Grant();  // It may have left the room for small ones.
  } else if (bytes > wanted_) {
    Resize(bytes_);
    wanted_ = bytes;
    place_ = line().insert(line().end(), this);
    ++room_.waiting_;
    granted_ = nullptr;
    room_.Grant();
  }
  granted_ = &granted;
  return !waits();
}

void Room::Share::Trim(int64_t bytes) {
  Resize(std::min(bytes, bytes_));
  room_.Grant();
}

std::list<Room::Share*>& Room::Share::line() const {
  return tenant_.lines[wanted_ <= kSmall ? 0 : bytes_ > 0 ? 1 : 2];
}

// Also leaves the line.
void Room::Share::Resize(int64_t bytes) {
  if (waits()) {
    line().erase(place_);
    --room_.waiting_;
  }
  room_.UsedBySize(bytes_) -= bytes_;
  room_.UsedBySize(bytes) += bytes;
  tenant_.held += bytes - bytes_;
  wanted_ = bytes_ = bytes;
}

void Room::Grant() {
  while (Share* share = NextInLine()) {
    const bool changes_room = share->bytes_ <= kSmall && share->wanted_ > kSmall;
    const int64_t more = share->wanted_ - (changes_room ? 0 : share->bytes_);
    if (UsedBySize(share->wanted_) + more > capacity_ || IsGreedy(*share)) {
      if (overdrawn_ != nullptr) return;
      overdrawn_ = share;
    }
    share->Resize(share->wanted_);
    if (share->granted_ != nullptr) share->granted_->Notify();
  }
}

// Between shares of one kind, that of the tenant that holds the least.
Room::Share* Room::NextInLine() const {
  if (waiting_ == 0) return nullptr;
  const auto rank = [this](const Share& share) {
    return std::tuple(share.wanted_ > kSmall, IsGreedy(share), share.bytes_ == 0,
                      share.tenant_.held);
  };
  Share* next = nullptr;
  for (const auto& [name, tenant] : tenants_) {
    for (const std::list<Share*>& line : tenant.lines) {
      if (!line.empty() && (next == nullptr || rank(*line.front()) < rank(*next)))
        next = line.front();
    }
  }
  return next;
}

// A quarter is kept from each tenant, since its upstream may hold its shares for a long time.
bool Room::IsGreedy(const Share& share) const {
  return share.wanted_ > kSmall &&
         share.tenant_.held + share.wanted_ - share.bytes_ > capacity_ / 4 * 3;
}

}  // namespace pagewarden::io
