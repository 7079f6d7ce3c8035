// The memory that responses may take between their arrival and their commit.
#pragma once

#include <list>
#include <map>
#include <string>

#include "service/io/task.h"

namespace pagewarden::io {

class Room {
 public:
  // Responses up to this size have a second room of the same capacity, so they never queue behind
  // larger ones.
  static constexpr int64_t kSmall = 256'000;

  class Share {
   public:
    Share(Room& room, const std::string& tenant) : room_(room), of_tenant_(room.held_[tenant]) {}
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
    void Resize(int64_t bytes);

    Room& room_;
    int64_t& of_tenant_;
    int64_t bytes_ = 0;
    int64_t wanted_ = 0;
    Signal* granted_ = nullptr;
  };

  explicit Room(int64_t capacity) : capacity_(capacity) {}

 private:
  void Grant();
  int64_t& UsedBySize(int64_t bytes) { return bytes > kSmall ? used_by_large_ : used_by_small_; }

  const int64_t capacity_;
  int64_t used_by_small_ = 0;
  int64_t used_by_large_ = 0;
  std::map<std::string, int64_t> held_;  // By tenant.
  std::list<Share*> line_;
  // One share may grow past the capacity, or responses that are half there could wait for each
  // other for ever.
  const Share* overdrawn_ = nullptr;
};

}  // namespace pagewarden::io
