#include "service/store/accounts.h"

#include "service/base/digest.h"

namespace pagewarden::store {

bool Accounts::CountRequests(const access::Policy& policy, const access::Principal& principal) {
  const auto counts = [](const access::Limits& limits) {
    return limits.quota || limits.max_stored_bytes;
  };
  return counts(principal.limits) || counts(policy.TenantOf(principal).limits);
}

Result<std::optional<Accounts::Refusal>> Accounts::Book(Event event, const access::Policy& policy,
                                                        const access::Principal& principal,
                                                        const scan::Scan* scan,
                                                        absl::Duration retention) {
  const access::Limits& of_tenant = policy.TenantOf(principal).limits;
  if (event == Event::kRequest && !CountRequests(policy, principal))
    co_return std::optional<Refusal>();

  static constexpr std::array kEvents = {"open", "request", "close"};
  std::vector<std::string> keys;
  std::vector<std::string> args = {kEvents.at(static_cast<size_t>(event)), "", "0", "0",
                                   Millis(retention)};
  if (scan != nullptr) {
    args[1] = scan->id();
    args[4] = Millis(scan::RetentionOf(*scan, retention));
    args[2] = StrCat(scan->log().bytes());
    args[3] = Millis(std::max(scan::Deadline(*scan) - absl::Now(), absl::Milliseconds(1)));
  }

  const std::string tag = HexDigest({"tenant", principal.tenant});
  for (const auto& [name, limits] : {std::pair(HexDigest({principal.name}), &principal.limits),
                                     std::pair(std::string("tenant"), &of_tenant)}) {
    for (const string_view part : {"requests", "open", "stored", "expiring"}) {
      keys.push_back(KeyOf(tag, StrCat(name, ":", part)));
    }
    const source::Rate quota = limits->quota.value_or(source::Rate{});
    args.insert(args.end(), {StrCat(quota.requests), Millis(quota.per),
                             StrCat(limits->max_open_scans.value_or(0)),
                             StrCat(limits->max_stored_bytes.value_or(0))});
  }

  CO_ASSIGN_OR_RETURN(const Reply reply, co_await redis_.Eval("account", keys, std::move(args)));
  if (reply.is_nil()) co_return std::optional<Refusal>();
  co_return Refusal{StrCat("the ", reply.items.at(0).integer == 1 ? "principal" : "tenant", "'s ",
                           reply.items.at(1).text, " is used up"),
                    absl::Milliseconds(std::max<int64_t>(reply.items.at(2).integer, 1))};
}

}  // namespace pagewarden::store
