// The memory that responses may take between their arrival and their commit.
#pragma once

#include <array>
#include <list>
#include <map>
#include <string>

#include "service/io/task.h"

namespace pagewarden::io {

class Room {
  struct Tenant;

 public:
  // Responses up to this size have a second room of the same capacity, so they never queue behind
  // larger ones.
  static constexpr int64_t kSmall = 256'000;

  class Share {
   public:
    Share(Room& room, const std::string& tenant) : room_(room), tenant_(room.tenants_[tenant]) {}
    Share(const Share&) = delete;
    ~Share();

    // Grows to that size. If it cannot yet, it waits in line and `granted` is notified.
    bool Reserve(int64_t bytes, Signal& granted);
    // Leaves the line, and gives back what is beyond that size.
    void Trim(int64_t bytes);

    int64_t bytes() const { return bytes_; }
    bool waits() const { return wanted_ > bytes_; }

   private:
    friend Room;
    std::list<Share*>& line() const;
    void Resize(int64_t bytes);

    Room& room_;
    Tenant& tenant_;
    int64_t bytes_ = 0;
    int64_t wanted_ = 0;
    std::list<Share*>::iterator place_;  // While it waits.
    Signal* granted_ = nullptr;
  };

  explicit Room(int64_t capacity) : capacity_(capacity) {}

 private:
  struct Tenant {
    int64_t held = 0;
    // In the order in which they are served: small, large and under way, large and not begun.
    std::array<std::list<Share*>, 3> lines;
  };

  void Grant();
  Share* NextInLine() const;
  bool IsGreedy(const Share& share) const;
  int64_t& UsedBySize(int64_t bytes) { return bytes > kSmall ? used_by_large_ : used_by_small_; }

  const int64_t capacity_;
  int64_t used_by_small_ = 0;
  int64_t used_by_large_ = 0;
  std::map<std::string, Tenant> tenants_;
  int waiting_ = 0;
  // One share may grow past the capacity, or responses that are half there could wait for each
  // other for ever.
  const Share* overdrawn_ = nullptr;
};

}  // namespace pagewarden::io
