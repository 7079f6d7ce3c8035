// Stopping a scan, and what each reason leaves its caller able to do.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "service/scan/state/state.h"

namespace pagewarden::scan {

// With the reason's recovery and resumability.
v1::Stop MakeStop(v1::StopReason reason, std::string detail);

// For a request that could get no credential, or no room in its caller's quota.
v1::Stop CredentialStop(const absl::Status& failure);
v1::Stop QuotaStop(std::string detail, absl::Duration retry_after);

// Whether upstream's response, and not a limit or a policy, is the cause.
bool BlamesUpstream(v1::StopReason reason);

// Ends the journal's note on a request that is to be tried again.
inline constexpr string_view kToBeRepeated = "; to be repeated";

// For JournalEntry.failed, which is not stored.
bool HasFailed(const v1::JournalEntry& entry);

// Withholds the word "all" for good.
void AddDoubt(Walk& walk, const stored::v1::Doubt& doubt);

// `stop`, unless the walk has ended and only a trial or the closing of its session was left. Then
// it is the walk's own ending, in doubt if the trial was not made.
v1::Stop FinalStop(Walk& walk, v1::Stop stop);

// Journals the walk's request in flight, if it has one, as never answered.
void GiveUpRequest(Scan& scan, Walk& walk, absl::Time now, Writes& writes);

// Likewise for a request that a loaded scan has been charged ahead.
void WriteOffPrepayment(Scan& scan, Writes& writes);

// Stops an open scan over something other than a response, and journals that. Requests in flight
// are given up.
void Halt(Scan& scan, v1::Stop stop, absl::Time now, Writes& writes);

// The same once the requests in flight have been settled. No further one is sent.
void StopSoon(Scan& scan, v1::Stop stop);

// For one of many walks. A cause that all of them would meet stops the scan, and the walk stays to
// be resumed. Any other ends only the walk.
void StopWalk(Scan& scan, Walk& walk, v1::Stop stop, absl::Time now, Writes& writes);

// Stops an open scan. The caller journals it.
void Close(Scan& scan, v1::Stop stop, absl::Time now);

// Whether a request with an unknown outcome may have moved the walk's cursor for good, or started
// its export job.
bool RisksCursor(const Scan& scan, const Walk& walk);

// Makes the stop final, because such a request was sent.
void Forfeit(const Terms& terms, v1::Stop& stop);

}  // namespace pagewarden::scan
