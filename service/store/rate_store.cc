#include "service/store/rate_store.h"

#include "service/base/digest.h"

namespace pagewarden::store {
namespace {

// This replica's own pauses hold at once. Another's can go unseen for this long, which
// saves a round trip to Redis for each page of a busy source.
constexpr absl::Duration kClearFor = absl::Milliseconds(5);

std::string LaneKey(const Lane& lane, string_view part) {
  return KeyOf(HexDigest({"source", lane.source}), part);
}

std::string PauseKey(const Lane& lane) {
  return LaneKey(lane, "pause:" + HexDigest({lane.credential}));
}

}  // namespace

Result<RateStore::Slot> RateStore::TakeSlot(const Lane& lane, absl::Duration margin) {
  CO_ASSIGN_OR_RETURN(
      const Reply reply,
      co_await redis_.Eval(
          "slot", {LaneKey(lane, "slots"), LaneKey(lane, "turns"), PauseKey(lane)},
          {lane.caller, StrCat(lane.rate->requests), Millis(lane.rate->per + margin)}));
  co_return Slot{reply.items.at(0).integer == 1, absl::Milliseconds(reply.items.at(1).integer)};
}

Task<absl::Status> RateStore::Pause(const Lane& lane, absl::Duration length) {
  if (length <= absl::ZeroDuration()) co_return absl::OkStatus();
  ++pauses_;
  clear_until_.erase({lane.source, lane.credential});
  co_return (co_await redis_.Eval("pause", {PauseKey(lane)}, {Millis(length)})).status();
}

Result<absl::Duration> RateStore::PauseLeft(const Lane& lane) {
  const absl::Time asked = absl::Now();
  if (asked < clear_until_[{lane.source, lane.credential}]) co_return absl::ZeroDuration();
  const uint64_t pauses = pauses_;
  CO_ASSIGN_OR_RETURN(const Reply reply, co_await redis_.Run({"PTTL", PauseKey(lane)}));
  if (reply.integer <= 0 && pauses == pauses_)
    clear_until_[{lane.source, lane.credential}] = asked + kClearFor;
  co_return absl::Milliseconds(std::max<int64_t>(reply.integer, 0));
}

}  // namespace pagewarden::store
