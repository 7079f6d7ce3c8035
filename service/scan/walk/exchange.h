// One request of a walk: charging and building it, and taking its outcome.
#pragma once

#include <optional>
#include <string>

#include "service/scan/state/transfer.h"
#include "service/scan/state/turn.h"

namespace pagewarden::scan {

// The earliest time for the walk's next request.
absl::Time NotBefore(const Scan& scan, const Walk& walk);

// The first of those times, if the scan does nothing but wait for it.
std::optional<absl::Time> WaitEnd(const Scan& scan, absl::Time now);

// How many bytes that request may bring, so that all in flight together stay within the budget. 0
// if it must wait for some of them to end.
int64_t ByteShare(const Turn& turn);

// Counts the request and builds it. Commit, and only then send. `attempt_name` is random, and names
// the request in Attempt.in_flight.
Transfer Charge(const Turn& turn, std::string attempt_name, const std::string& traceparent);

// Whether that many bytes of a download must wait for other requests to give back what they set
// aside.
bool WaitsForBytes(const Scan& scan, const Walk& walk, int64_t bytes);

// Takes a piece of the download in flight.
void SettlePiece(const Turn& turn, const Outcome& piece);

// For a stop that comes between a walk's requests, or during its download.
void Interrupt(const Turn& turn, v1::Stop stop);

// Returns how long upstream is to be left alone, if it throttled the request.
std::optional<absl::Duration> Settle(const Turn& turn, const Outcome& outcome);

}  // namespace pagewarden::scan
