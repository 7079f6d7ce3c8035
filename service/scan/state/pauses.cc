#include "service/scan/state/pauses.h"

namespace pagewarden::scan {

void BeginPause(Scan& scan, absl::Time now, absl::Duration length) {
  const absl::Time until =
      std::max(absl::FromUnixMillis(scan.clock().paused_until()), now + length);
  *scan.mutable_progress()->mutable_time_paused() = ToProto(TimePaused(scan, now) + (until - now));
  scan.mutable_clock()->set_paused_until(absl::ToUnixMillis(until));
}

void EndPauses(Scan& scan, absl::Time now) {
  if (!scan.progress().has_time_paused()) return;
  *scan.mutable_progress()->mutable_time_paused() = ToProto(TimePaused(scan, now));
  scan.mutable_clock()->clear_paused_until();
}

absl::Duration TimePaused(const Scan& scan, absl::Time now) {
  const v1::Progress& progress = scan.progress();
  // An earlier release kept only what was called for.
  if (!progress.has_time_paused())
    return std::min(FromProto(progress.waited()), Elapsed(scan, now));
  const absl::Duration ahead = absl::FromUnixMillis(scan.clock().paused_until()) - now;
  return std::max(FromProto(progress.time_paused()) - std::max(ahead, absl::ZeroDuration()),
                  absl::ZeroDuration());
}

}  // namespace pagewarden::scan
