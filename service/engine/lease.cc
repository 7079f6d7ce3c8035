#include "service/engine/lease.h"

#include "service/io/log.h"
#include "service/io/metrics.h"
#include "service/io/system.h"

namespace pagewarden::engine {

Lease::Lease(Engine& engine, std::string scan_id, io::Signal& lost)
    : engine_(engine), scan_id_(std::move(scan_id)), holder_(io::RandomHex(12)), lost_(lost) {}

Result<std::optional<store::StoredScan>> Lease::Acquire() {
  const absl::Time asked = absl::Now();
  CO_ASSIGN_OR_RETURN(auto stored,
                      co_await engine_.scans.Acquire(scan_id_, {holder_, engine_.settings->lease}));
  extended_at_ = asked;
  overtaken_ = false;
  held_ = stored.has_value();
  if (!held_) co_return stored;
  version_ = stored->version;
  if (stored->taken_over) {
    io::LogWarning("lease taken over", {{"scan_id", scan_id_}});
    metrics::LeaseTakenOver();
  }
  co_return stored;
}

Result<bool> Lease::Commit(scan::Scan& scan, store::Changes changes, bool keep) {
  const auto settings = engine_.settings;
  const absl::Time extended_before = std::exchange(extended_at_, absl::Now());
  held_ = keep;  // So that no renewal follows a release.
  const auto committed = co_await engine_.scans.Commit(
      scan, version_, std::move(changes), {holder_, keep ? settings->lease : absl::ZeroDuration()},
      settings->retention);
  if (!committed.value_or(false)) {
    held_ = true;
    extended_at_ = extended_before;
    beat_.Notify();
  }
  co_return committed;
}

Task<> Lease::KeepAlive() {
  for (const uint64_t releases = releases_; releases_ == releases;) {
    const absl::Duration length = engine_.settings->lease;
    const uint64_t beats = beat_.count();
    co_await beat_.Wait(held_ ? extended_at_ + length / 3 - absl::Now() : length / 3);
    if (releases_ != releases || !held_) continue;
    // Each commit extends the lease too, and would have found out about a change.
    if (beat_.count() == beats && absl::Now() < extended_at_ + length / 3) continue;
    extended_at_ = absl::Now();
    const std::string expected = version_;
    const auto version = co_await engine_.scans.Renew(scan_id_, {holder_, length});
    if (!version.ok() || *version == expected || version_ != expected || !held_) continue;
    overtaken_ = true;
    lost_.Notify();
  }
}

Task<> Lease::Release() {
  if (std::exchange(held_, false))
    std::ignore = co_await engine_.scans.Renew(scan_id_, {holder_, {}});
  ++releases_;
  beat_.Notify();
}

}  // namespace pagewarden::engine
