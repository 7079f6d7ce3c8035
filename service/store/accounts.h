// What each principal and tenant has used over all its scans: requests, open scans, stored bytes.
#pragma once

#include <optional>
#include <string>

#include "service/access/policy.h"
#include "service/store/redis.h"

namespace pagewarden::store {

class Accounts {
 public:
  enum class Event : uint8_t { kOpen, kRequest, kClose };

  struct Refusal {
    std::string detail;
    absl::Duration retry_after;
  };

  explicit Accounts(Redis& redis) : redis_(redis) {}

  // Books the event unless a limit has no room. `scan` is null for a request that stores nothing.
  Result<std::optional<Refusal>> Book(Event event, const access::Policy& policy,
                                      const access::Principal& principal, const scan::Scan* scan,
                                      absl::Duration retention);

  // If not, booking a request does nothing.
  static bool CountRequests(const access::Policy& policy, const access::Principal& principal);

 private:
  Redis& redis_;
};

}  // namespace pagewarden::store
