// Commands and scripts, sent to wherever their key lives. Failure is STORE_UNAVAILABLE, and leaves
// open whether a write happened. Nothing is sent twice unless Redis says that it did not run.
#pragma once

#include <string>
#include <vector>

#include "service/base/status.h"
#include "service/store/topology.h"

namespace pagewarden::store {

struct Script;

// Whether a write must reach the configured number of replicas before it counts.
enum class Durability : uint8_t { kLocal, kReplicated };

class Redis {
 public:
  Redis(io::Loop& loop, const RedisOptions& options);

  // The command's second word is its key. Neither call refers to its arguments once it has
  // returned.
  Result<Reply> Run(const Command& command);

  // Runs scripts/`script`.lua, which is headed by its keys, arguments and results. The keys share
  // one hash tag.
  Result<Reply> Eval(string_view script, const std::vector<std::string>& keys,
                     std::vector<std::string> args, Durability durability = Durability::kLocal);

  // One field of INFO, from the server that holds the key.
  Result<std::string> Info(const std::string& key, const std::string& section,
                           const std::string& field);

  bool waits_for_replicas() const { return options_.wait_replicas > 0; }
  absl::Time last_failure() const { return last_failure_; }

  void Close() { topology_.Close(); }

 private:
  Result<Reply> Send(std::string key, Command command, const Script* script, Durability durability);
  Task<absl::Status> AwaitReplicas(Connection& connection);
  absl::Status Unavailable(string_view why);

  RedisOptions options_;
  Topology topology_;
  absl::Time last_failure_ = absl::InfinitePast();
};

// "pw:{tag}:part". The tag must be ours or a digest, never a caller's text.
std::string KeyOf(string_view tag, string_view part);

// Rounded up.
std::string Millis(absl::Duration duration);

// Unix milliseconds, rounded down, as text of one length that sorts as the times do.
std::string SortableTime(absl::Time time);

// STATE_LOST unless the reply holds the message. `what` names it in the error.
absl::Status Decode(const Reply& reply, string_view what, google::protobuf::MessageLite& message);

// STATE_LOST unless this release can read that format.
absl::Status CheckFormat(const Reply& format);

}  // namespace pagewarden::store
