// The parts that every operation works with. It lives on the event loop and holds nothing that
// matters: any replica can serve any call.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <variant>

#include "service/config/settings.h"
#include "service/engine/credentials.h"
#include "service/engine/issuer_keys.h"
#include "service/engine/rate_limiter.h"
#include "service/engine/runners.h"
#include "service/io/pacer.h"
#include "service/io/room.h"
#include "service/io/system.h"
#include "service/io/workers.h"
#include "service/store/accounts.h"
#include "service/store/labels.h"
#include "service/store/paging_memory.h"
#include "service/store/roster.h"
#include "service/store/scan_index.h"
#include "service/store/scan_store.h"
#include "service/store/worklist_index.h"
#include "service/store/worklist_store.h"

namespace pagewarden::engine {

// Set from any thread when the caller hangs up.
using Hangup = std::shared_ptr<std::atomic<bool>>;

// One authenticated call.
struct Call {
  // As they were when the call came; `caller` points into them.
  std::shared_ptr<const config::Settings> settings;
  access::Caller caller;
  absl::Time deadline = absl::InfiniteFuture();
  Hangup hangup;
  std::string traceparent;  // Valid, or empty.

  const access::Principal& principal() const { return *caller.principal; }

  // When a call that could wait for longer should answer with what it has.
  absl::Time AnswerBy(absl::Time now) const {
    const absl::Duration left = deadline - now;
    return now + std::min(left - std::clamp(left / 10, absl::Milliseconds(50), absl::Seconds(1)),
                          absl::Seconds(50));
  }
};

struct Engine {
  Engine(io::Loop& event_loop, config::Settings initial, const store::RedisOptions& options)
      : loop(event_loop),
        settings(std::make_shared<config::Settings>(std::move(initial))),
        redis(loop, options) {}

  io::Loop& loop;
  // A reload replaces these. Copy the pointer to keep them across an await.
  std::shared_ptr<const config::Settings> settings;
  store::Redis redis;
  store::ScanStore scans{redis};
  store::WorklistStore worklists{redis};
  store::ScanIndex index{redis};
  store::WorklistIndex worklist_index{redis};
  store::Labels labels{redis};
  store::Roster roster{redis};
  store::PagingMemory paging{redis};
  store::Accounts accounts{redis};
  // Between its arrival and its commit, a response comes to take about three times its size.
  io::Room room{settings->max_memory / 8};
  // Judging one of the largest pages takes about this much on top.
  io::Workers workers{loop, static_cast<int>(std::clamp<int64_t>(settings->max_memory / 256'000'000,
                                                                 1, io::CoreCount()))};
  upstream::HttpClient http{loop};
  Credentials credentials{redis, http};
  IssuerKeys issuer_keys{http};
  RateLimiter rate_limiter{redis};
  io::Pacer background_pages{loop};
  io::Pacer watch_polls{loop};
  // By tenant. Each watcher holds a copy, which it may drop on any thread.
  std::map<std::string, std::shared_ptr<std::monostate>> watchers;
  Runners runners{*this};
  std::multiset<std::string> statements_running;  // By principal.
  io::Signal statement_ended;
  // Claims on one worklist take turns here, and race only with other replicas'. By hash of its id.
  std::array<io::Mutex, 64> claiming;
};

}  // namespace pagewarden::engine
