// HTTP transfers on the event loop, through libcurl's multi interface. Connections are reused and
// compression is undone. It follows no redirect and repeats no request: the rules of a scan do.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "service/base/status.h"
#include "service/io/room.h"
#include "service/io/task.h"
#include "service/scan/state/transfer.h"

namespace pagewarden::upstream {

// Lets another task end a transfer, which then comes out as broken.
struct Abort {
  void Request() {
    requested = true;
    signal.Notify();
  }

  bool requested = false;
  io::Signal signal;
};

struct Fetched {
  scan::Outcome::Kind kind = scan::Outcome::Kind::kBroken;
  http::Response response;
  std::string detail;  // Of a failure. It holds nothing from the request.
  int64_t bytes = 0;
  scan::Piece piece;
};

// Takes a piece of a download, and returns when there is room for the next.
using PieceSink = std::function<Task<>(Fetched)>;

class Multi;

class HttpClient {
 public:
  explicit HttpClient(io::Loop& loop) : loop_(loop) {}

  // With a `share`, the body comes in only as far as that can grow.
  Task<Fetched> Fetch(const scan::Transfer& transfer, const source::Route& route,
                      Abort* abort = nullptr, const PieceSink& sink = nullptr,
                      io::Room::Share* share = nullptr);

  // Ends every transfer and closes every connection.
  void Close();

 private:
  Multi& FirstWithRoom(const std::string& origin);
  void DropIdle();

  io::Loop& loop_;
  // By origin. Shared among origins, each would come to keep idle connections to all of them.
  std::map<std::string, std::vector<std::shared_ptr<Multi>>> multis_;
  absl::Time swept_at_ = absl::Now();
  bool closed_ = false;
};

}  // namespace pagewarden::upstream
