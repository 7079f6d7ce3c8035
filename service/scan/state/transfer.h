// A request as the rules hand it out, and what came of it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "service/source/reply.h"

namespace pagewarden::scan {

struct Transfer {
  http::Request request;
  absl::Duration timeout;
  int64_t max_bytes = 0;                         // Of the body, after decompression.
  std::shared_ptr<const source::Source> reader;  // Whose format the body is in; JSON if null.
  bool is_anonymous = false;  // It goes to another origin, and gets no credential.
  // Set for an export's file: how long upstream may be silent. The file is unpacked if it is gzip,
  // and comes in pieces if its format has rows.
  std::optional<absl::Duration> download_stall;
  // A wait for memory is not upstream's fault, and lengthens the timeout up to this.
  absl::Duration longest;
};

// Within the source's own limits on time and size. The body is read as JSON.
Transfer MakeTransfer(const source::Source& source, http::Request request, absl::Duration time_left,
                      const std::string& traceparent);

// Where a reply's body lies in a download. All but the last piece are whole rows.
struct Piece {
  int64_t start = 0;       // Of the unpacked body.
  int64_t wire_bytes = 0;  // Received so far.
  bool is_compressed = false;
  bool is_too_long = false;  // A row is, or a file with no rows.
};

struct Outcome {
  enum class Kind : uint8_t {
    kReplied,
    kUnsent,  // No connection was made, so upstream saw nothing.
    kBroken,  // Upstream may or may not have served it; so too for the rest.
    kTimedOut,
    kTooLarge,  // Aborted at Transfer.max_bytes.
    kLost,      // The replica that sent it did not record what came.
  };

  Kind kind = Kind::kLost;
  std::optional<source::Reply> reply;
  std::string detail;  // The transport's own words, with nothing from the request.
  int64_t bytes = 0;
  // Each form of the credential that was sent, to be masked if upstream echoes it.
  std::vector<std::string> credentials;
  bool credential_renewable = false;
  Piece piece;
};

}  // namespace pagewarden::scan
