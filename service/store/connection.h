// One pipelined connection to one Redis server. hiredis writes and reads the protocol; the stream
// is Asio's, because no packaged hiredis has TLS.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "service/io/task.h"
#include "service/store/options.h"

namespace pagewarden::store {

using Command = std::vector<std::string>;

struct Reply {
  enum class Type : uint8_t { kNil, kText, kInteger, kArray, kError };

  bool is_nil() const { return type == Type::kNil; }
  bool is_error() const { return type == Type::kError; }

  Type type = Type::kNil;
  std::string text;
  int64_t integer = 0;
  std::vector<Reply> items;
};

class Connection {
 public:
  static Result<std::shared_ptr<Connection>> Open(io::Loop& loop, const Address& address,
                                                  const RedisOptions& options, const Login& login);
  virtual ~Connection() = default;

  // An error from Redis is a reply. Failure means that the connection is lost, and that the command
  // may or may not have run. With `asking`, ASKING goes directly before the command.
  virtual Result<Reply> Call(const Command& command, bool asking) = 0;

  virtual bool is_open() const = 0;
  virtual void Close() = 0;

  // WAIT holds up the whole connection, so one serves all the writes that were answered before it.
  struct Replication {
    io::Mutex waiting;
    uint64_t waits_begun = 0;
    absl::Status outcome;
    absl::Time failed_at = absl::InfinitePast();
  } replication;
};

}  // namespace pagewarden::store
