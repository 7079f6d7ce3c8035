// What every request to a source needs from outside its scan: a credential, a slot of the source's
// rate limit, and room in the caller's quota.
#pragma once

#include <variant>

#include "service/engine/engine.h"

namespace pagewarden::engine {

// Whose request it is, and to where.
struct RequestContext {
  std::shared_ptr<const config::Settings> settings;
  const access::Principal* principal = nullptr;
  std::shared_ptr<const source::Source> source;
  std::string user;          // As scan::AccountName has it.
  std::string caller_token;  // For auth: caller.
};

// The credential to send now; or how long to wait before asking again; or why not to go on.
using Permit = std::variant<upstream::Credential, absl::Duration, v1::Stop>;

// `scan` is null for a request that stores nothing.
Result<Permit> AskPermit(Engine& engine, const RequestContext& context, const scan::Scan* scan,
                         RateLimiter::Ticket& ticket);

// Sends a request that has its permit and is charged.
Task<scan::Outcome> Dispatch(Engine& engine, const RequestContext& context, scan::Transfer transfer,
                             const upstream::Credential& credential, upstream::Abort* abort,
                             const upstream::OutcomeSink& on_piece = nullptr,
                             io::Room::Share* share = nullptr);

// Holds back every request on the same source and credential.
Task<> ShareThrottle(Engine& engine, const RequestContext& context, absl::Duration length);

}  // namespace pagewarden::engine
