#include "service/engine/requester.h"

#include "service/base/digest.h"
#include "service/io/log.h"
#include "service/io/metrics.h"
#include "service/scan/state/stop.h"

namespace pagewarden::engine {
namespace {

// Upstream counts requests by account, over all of a provider's lists.
store::Lane LaneOf(const RequestContext& context) {
  const source::Source& source = *context.source;
  const access::Principal& principal = *context.principal;
  const source::Auth& auth = AuthFor(context.settings->policy, principal, source);
  std::string account = &auth == &source.auth ? "" : principal.tenant;
  if (std::holds_alternative<source::CallerAuth>(auth)) account = HexDigest({context.user});
  return {source.provider.empty() ? source.name : source.provider, account, principal.name,
          source.rate};
}

}  // namespace

Result<Permit> AskPermit(Engine& engine, const RequestContext& context, const scan::Scan* scan,
                         RateLimiter::Ticket& ticket) {
  const config::Settings& settings = *context.settings;
  const source::Source& source = *context.source;
  // First, since it can take a while and a slot does not keep.
  auto credential =
      co_await engine.credentials.For(AuthFor(settings.policy, *context.principal, source),
                                      source.route, settings.keys, context.caller_token);
  if (!credential.ok()) {
    const absl::Status& failure = credential.status();
    if (ReasonOf(failure) != v1::ERROR_REASON_UNSPECIFIED) co_return failure;
    io::LogWarning("no credential", {{"scan_id", scan != nullptr ? scan->id() : ""},
                                     {"source", source.name},
                                     {"error", failure.message()}});
    co_return Permit(scan::CredentialStop(failure));
  }

  CO_ASSIGN_OR_RETURN(const absl::Duration wait, co_await ticket.Try(LaneOf(context)));
  if (wait > absl::ZeroDuration()) co_return Permit(wait);

  CO_ASSIGN_OR_RETURN(const auto refusal, co_await engine.accounts.Book(
                                              store::Accounts::Event::kRequest, settings.policy,
                                              *context.principal, scan, settings.retention));
  if (!refusal) co_return Permit(*std::move(credential));
  co_return Permit(scan::QuotaStop(refusal->detail, refusal->retry_after));
}

Task<scan::Outcome> Dispatch(Engine& engine, const RequestContext& context, scan::Transfer transfer,
                             const upstream::Credential& credential, upstream::Abort* abort,
                             const upstream::OutcomeSink& on_piece, io::Room::Share* share) {
  const absl::Time sent = absl::Now();
  const bool is_anonymous = transfer.is_anonymous;
  const upstream::Credential none;
  const source::Route& own = context.source->route;
  const source::Route uncertified =
      is_anonymous ? source::Route{.ca_file = own.ca_file, .proxy = own.proxy} : source::Route{};
  scan::Outcome outcome =
      co_await upstream::Send(engine.http, std::move(transfer), is_anonymous ? uncertified : own,
                              is_anonymous ? none : credential, abort, on_piece, share);
  metrics::UpstreamRequestEnded(context.source->name, outcome.reply ? outcome.reply->status() : 0,
                                outcome.piece.start + outcome.bytes, absl::Now() - sent);
  if (outcome.credential_renewable) {
    engine.credentials.Reject(
        AuthFor(context.settings->policy, *context.principal, *context.source), credential);
  }
  co_return outcome;
}

Task<> ShareThrottle(Engine& engine, const RequestContext& context, absl::Duration length) {
  // One wild Retry-After must not shut a source for everyone. After this long one request finds
  // out.
  length = std::min(length, absl::Hours(1));
  // If Redis is down, nothing goes upstream anyway.
  std::ignore = co_await engine.rate_limiter.Pause(LaneOf(context), length);
}

}  // namespace pagewarden::engine
