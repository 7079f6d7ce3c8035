// One runner's requests, from their charge to the commit of their outcome, and the memory that the
// responses take meanwhile.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "service/engine/requester.h"
#include "service/scan/step.h"

namespace pagewarden::engine {

class Transfers {
 public:
  // It waits here to be taken, since the runner's state may be with a worker.
  struct Arrival {
    std::string attempt;
    scan::Outcome outcome;
    bool is_piece = false;
    absl::Duration took;
  };

  // `wake` is notified of each arrival, and when room is granted.
  Transfers(Engine& engine, const std::string& scan_id, io::Signal& wake)
      : engine_(engine), scan_id_(scan_id), wake_(wake) {}

  // Before a charge. If the stage's pages are large, the next is not asked for until it has room.
  bool MakeRoom(int stage, const std::string& tenant);

  // What a charged request is to be sent with.
  void Prepare(const std::string& attempt, RequestContext context, upstream::Credential credential);
  // `paced` outcomes make way for calls.
  void Send(scan::Request request, bool paced);

  std::vector<Arrival> TakeArrivals();
  // The size of what has been taken and is still to be judged; empty if there is nothing.
  std::optional<int64_t> BytesToJudge(const scan::Scan& scan) const;

  // For a state that is the one in Redis. Ends the transfers that it has given up, frees the room
  // of those that it has settled, and lets downloads whose piece it has taken go on.
  void Reconcile(const scan::Scan& scan, const scan::Requests& requests);

  // Before a wait. Gives back the room that no transfer is filling, since what the runner waits for
  // may need it.
  void GiveRoomBack();

  void Abort();
  bool under_way() const;
  // Once none is under way.
  void Clear();

 private:
  enum class Phase : uint8_t { kCharged, kUnderWay, kArrived, kTaken };

  struct Flight {
    RequestContext context;
    upstream::Credential credential;
    std::unique_ptr<io::Room::Share> share;
    upstream::Abort abort;
    Phase phase = Phase::kCharged;
    bool holds_piece = false;
    int64_t bytes = 0;  // Of its outcome, or of the piece that it holds.
  };

  Task<> Run(scan::Request request, bool paced);

  Engine& engine_;
  const std::string& scan_id_;
  io::Signal& wake_;
  std::map<std::string, Flight> flights_;  // By attempt.
  std::vector<Arrival> arrivals_;
  std::map<int, int64_t> last_bytes_;  // By stage.
  std::unique_ptr<io::Room::Share> next_share_;
};

}  // namespace pagewarden::engine
