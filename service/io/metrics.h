// This process's Prometheus metrics; docs/operations.md lists them. Thread-safe.
//
// Labels must stay bounded: a source is one that the configuration named, never a caller's text.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "pagewarden/v1/report.pb.h"

namespace pagewarden::metrics {

void ScanStarted(const std::string& source);
// For each commit, with the scan's counters before and after it.
void ScanAdvanced(const std::string& source, const v1::Progress& before, const v1::Progress& after);
void ScanStopped(const std::string& source, v1::StopReason reason);
// `status` is 0 if no response came.
void UpstreamRequestEnded(const std::string& source, int status, int64_t bytes,
                          absl::Duration took);
void RedisAnswered(absl::Duration took);
void RedisFailed();
void LeaseTakenOver();
void Reloaded(bool accepted);
void CallEnded(const std::string& method, absl::StatusCode code, absl::Duration took);

// In Prometheus's text format.
std::string Render(bool ready, int scans_running);

}  // namespace pagewarden::metrics
