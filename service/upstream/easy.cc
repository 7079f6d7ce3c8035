#include "service/upstream/easy.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"

namespace pagewarden::upstream {
namespace {

using Kind = scan::Outcome::Kind;

constexpr size_t kMaxHeaderBytes = 256'000;

// libcurl does not obey such a header if it has a space before its colon or is folded, although it
// reads as if it had been obeyed.
bool IsAboutFraming(string_view line) {
  const string_view name = absl::StripAsciiWhitespace(line.substr(0, line.find(':')));
  return absl::EqualsIgnoreCase(name, "Transfer-Encoding") ||
         absl::EqualsIgnoreCase(name, "Content-Length");
}

}  // namespace

Easy::Easy(const scan::Transfer& transfer, const source::Route& route)
    : max_bytes_(transfer.max_bytes) {
  CURL* easy = handle();
  SetRequest(transfer.request);
  SetRoute(route);
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  // libcurl takes for whole a compressed stream that ends early, and an HTTP/2 stream that is reset
  // with NO_ERROR. So only a format that shows a cut by itself may use either.
  if (!transfer.download_stall &&
      (transfer.reader == nullptr || transfer.reader->shows_truncation)) {
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
  } else {
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    ReadPastLength();
  }
  if (transfer.download_stall) {
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME,
                     static_cast<long>(absl::ToInt64Seconds(
                         absl::Ceil(*transfer.download_stall, absl::Seconds(1)))));
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 262'144L);
  }
  // Otherwise ending a transfer waits for its DNS lookup, and the whole loop with it.
  curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
  curl_easy_setopt(easy, CURLOPT_USERAGENT, "pagewarden/" PAGEWARDEN_VERSION);
  curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
  // To libcurl a timeout of 0 is none.
  curl_easy_setopt(
      easy, CURLOPT_TIMEOUT_MS,
      static_cast<long>(std::max<int64_t>(absl::ToInt64Milliseconds(transfer.timeout), 1)));

  curl_easy_setopt(easy, CURLOPT_HEADERDATA, this);
  curl_easy_setopt(
      easy, CURLOPT_HEADERFUNCTION, +[](char* data, size_t, size_t size, void* self) {
        return static_cast<Easy*>(self)->OnHeader({data, size});
      });
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, this);
  curl_easy_setopt(
      easy, CURLOPT_WRITEFUNCTION, +[](char* data, size_t, size_t size, void* self) {
        return static_cast<Easy*>(self)->OnBody({data, size});
      });
  // When a reused connection dies libcurl sends the request again, which nobody would have charged.
  curl_easy_setopt(easy, CURLOPT_PREREQDATA, this);
  curl_easy_setopt(
      easy, CURLOPT_PREREQFUNCTION, +[](void* self, char*, char*, int, int) {
        return ++static_cast<Easy*>(self)->sends_ == 1 ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
      });
}

// libcurl would drop whatever follows a Content-Length that is too small. So the response is read
// until upstream closes the connection, as it was asked to, or has been silent for a while.
void Easy::ReadPastLength() {
  CURL* easy = handle();
  headers_.reset(curl_slist_append(headers_.release(), "Connection: close"));
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers_.get());
  curl_easy_setopt(easy, CURLOPT_IGNORE_CONTENT_LENGTH, 1L);
  curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
  // A speed limit that is never enforced, but makes libcurl report progress every second.
  curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, 86400L);
  curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(easy, CURLOPT_XFERINFODATA, this);
  curl_easy_setopt(
      easy, CURLOPT_XFERINFOFUNCTION,
      +[](void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
        return static_cast<Easy*>(self)->HasFallenSilent() ? 1 : 0;
      });
  reads_past_length_ = true;
}

bool Easy::HasFallenSilent() {
  constexpr absl::Duration kPatience = absl::Milliseconds(500);
  fell_silent_ = headers_ended_ && !paused_ && length_ && received_ >= *length_ &&
                 absl::Now() - last_heard_ > kPatience;
  return fell_silent_;
}

void Easy::SetRequest(const http::Request& request) {
  CURL* easy = handle();
  curl_easy_setopt(easy, CURLOPT_URL, request.url.Text().c_str());
  if (request.method == "POST" || !request.body.empty()) {
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.body.c_str());
  }
  curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_slist* list = curl_slist_append(nullptr, "Expect:");
  for (const auto& [name, value] : request.headers) {
    list =
        curl_slist_append(list, (value.empty() ? name + ";" : StrCat(name, ": ", value)).c_str());
  }
  headers_.reset(list);
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, list);
}

void Easy::SetRoute(const source::Route& route) {
  CURL* easy = handle();
  // Set even when empty: a proxy that the environment names would be handed the credential.
  curl_easy_setopt(easy, CURLOPT_PROXY, route.proxy.c_str());
  curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
  // libcurl caches the roots only if they come from one file. Parsing them takes 25 ms.
  char* bundle = nullptr;
  curl_easy_getinfo(easy, CURLINFO_CAINFO, &bundle);
  if (bundle != nullptr || !route.ca_file.empty()) curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
  curl_easy_setopt(easy, CURLOPT_CA_CACHE_TIMEOUT, route.ca_file.empty() ? 300L : 1L);
  if (!route.ca_file.empty()) curl_easy_setopt(easy, CURLOPT_CAINFO, route.ca_file.c_str());
  if (!route.cert_file.empty()) {
    curl_easy_setopt(easy, CURLOPT_SSLCERT, route.cert_file.c_str());
    curl_easy_setopt(easy, CURLOPT_SSLKEY, route.key_file.c_str());
  }
}

size_t Easy::OnHeader(string_view line) {
  header_bytes_ += line.size();
  if (header_bytes_ > kMaxHeaderBytes) return 0;
  const string_view text = absl::StripAsciiWhitespace(line);
  if (absl::StartsWith(line, "HTTP/")) {
    header_lines_.clear();  // What came before was an interim response's, or a proxy's.
    headers_ended_ = false;
    length_.reset();
  } else if (line == "\r\n" || line == "\n") {
    headers_ended_ = true;
    last_heard_ = absl::Now();
  } else if (!text.empty() && absl::ascii_isblank(line[0]) && !header_lines_.empty()) {
    misframed_ = misframed_ || IsAboutFraming(header_lines_.back());
    StrAppend(&header_lines_.back(), " ", text);
  } else if (!text.empty()) {
    const std::pair<string_view, string_view> field = absl::StrSplit(line, absl::MaxSplits(':', 1));
    misframed_ = misframed_ || (IsAboutFraming(text) && !http::IsToken(field.first));
    if (int64_t length = 0; absl::EqualsIgnoreCase(field.first, "Content-Length") &&
                            absl::SimpleAtoi(field.second, &length))
      length_ = length;
    header_lines_.emplace_back(text);
  }
  return line.size();
}

// For a body that is to reach that size.
bool Easy::MakeRoom(int64_t bytes) {
  if (bytes <= static_cast<int64_t>(body_.capacity())) return true;
  const int64_t likely = std::min(length_ >= bytes ? length_.value_or(0) : 2 * bytes, max_bytes_);
  // What it was given beforehand may well be enough.
  const int64_t room = share_ != nullptr && share_->bytes() >= bytes && !(length_ >= bytes)
                           ? share_->bytes()
                           : likely;
  if (share_ != nullptr && !share_->Reserve(room, *share_changed_)) return false;
  body_.reserve(room);
  return true;
}

size_t Easy::OnBody(string_view bytes) {
  constexpr size_t kFull = 512'000;
  if (full_ != nullptr && body_.size() >= kFull) {
    paused_ = true;
    full_->Notify();
    return CURL_WRITEFUNC_PAUSE;
  }
  too_large_ = received_ + std::ssize(bytes) > max_bytes_;
  // The rows within the limit are of use.
  if (too_large_ && full_ != nullptr) body_.append(bytes.data(), max_bytes_ - received_);
  if (too_large_) return 0;
  if (full_ == nullptr && !MakeRoom(received_ + std::ssize(bytes))) {
    paused_ = true;
    share_changed_->Notify();
    return CURL_WRITEFUNC_PAUSE;
  }
  body_.append(bytes.data(), bytes.size());
  received_ += std::ssize(bytes);
  if (reads_past_length_) last_heard_ = absl::Now();
  return bytes.size();
}

void Easy::MoveDeadline(absl::Time deadline) {
  curl_easy_setopt(handle(), CURLOPT_TIMEOUT_MS, 0L);
  deadline_ = deadline;
}

CURLcode Easy::Unpause() {
  paused_ = false;
  last_heard_ = absl::Now();
  return curl_easy_pause(handle(), CURLPAUSE_CONT);
}

http::Response Easy::Head() const {
  http::Response head;
  long status = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
  head.status = static_cast<int>(status);
  for (const std::string& line : header_lines_) {
    const std::pair<string_view, string_view> field = absl::StrSplit(line, absl::MaxSplits(':', 1));
    head.headers.Add(absl::StripAsciiWhitespace(field.first),
                     absl::StripAsciiWhitespace(field.second));
  }
  return head;
}

Fetched Easy::Finish(CURLcode code) {
  if (too_large_) {
    return {.kind = Kind::kTooLarge,
            .detail = StrCat("the body is past the limit of ", Grouped(max_bytes_), " bytes"),
            .bytes = max_bytes_};
  }
  Fetched fetched{.bytes = received_};
  if (fell_silent_) code = CURLE_OK;
  if (code == CURLE_OK && misframed_)
    return {.kind = Kind::kBroken,
            .detail = "its Transfer-Encoding or Content-Length header is malformed",
            .bytes = fetched.bytes};
  if (code == CURLE_OK && paused_)
    return {.kind = Kind::kBroken,
            .detail = "it ended while its last bytes waited for memory",
            .bytes = fetched.bytes};
  // libcurl takes a connection that closes within the headers for a response with no body.
  if (code == CURLE_OK && !headers_ended_) {
    return {.kind = Kind::kBroken, .detail = "the connection closed within the headers"};
  }
  if (code == CURLE_OK) {
    http::Response head = Head();
    const bool is_short = reads_past_length_ && head.status != 204 && head.status != 304 &&
                          length_ > fetched.bytes && !head.headers.Get("Transfer-Encoding");
    if (is_short) return {.detail = curl_easy_strerror(CURLE_PARTIAL_FILE), .bytes = fetched.bytes};
    fetched.kind = Kind::kReplied;
    head.body = TakeBody();
    fetched.response = std::move(head);
    return fetched;
  }
  fetched.kind = code == CURLE_OPERATION_TIMEDOUT ? Kind::kTimedOut
                 : sends_ == 0                    ? Kind::kUnsent
                                                  : Kind::kBroken;
  fetched.detail = header_bytes_ > kMaxHeaderBytes ? "the headers are past the limit of 256 KB"
                   // What libcurl makes of a line past its own limit.
                   : code == CURLE_OUT_OF_MEMORY
                       ? "a header line is past the limit of 100 KB, or memory ran out"
                   : sends_ > 1 ? "the connection closed with no response"
                                : curl_easy_strerror(code);
  return fetched;
}

}  // namespace pagewarden::upstream
