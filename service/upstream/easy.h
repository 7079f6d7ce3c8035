// One transfer's libcurl handle, with what it has received.
#pragma once

#include <curl/curl.h>

#include <memory>
#include <utility>

#include "service/upstream/http_client.h"

namespace pagewarden::upstream {

class Easy {
 public:
  // `transfer` must outlive it.
  Easy(const scan::Transfer& transfer, const source::Route& route);
  Easy(const Easy&) = delete;

  CURL* handle() const { return handle_.get(); }

  // For a download. `full` is notified when it pauses.
  void PauseWhenFull(io::Signal& full) { full_ = &full; }
  // For a page. It pauses while the share waits; `changed` is notified then, and once it has grown.
  void PauseForRoom(io::Room::Share& share, io::Signal& changed) {
    share_ = &share;
    share_changed_ = &changed;
  }
  // libcurl cannot move its timeout, so from here on whoever performs the transfer keeps to this.
  void MoveDeadline(absl::Time deadline);
  absl::Time deadline() const { return deadline_; }
  bool is_paused() const { return paused_; }
  // On an error the transfer must be ended: libcurl has dropped what it held, and would go on.
  CURLcode Unpause();
  std::string TakeBody() { return std::exchange(body_, {}); }
  int64_t received() const { return received_; }

  // The status and headers so far.
  http::Response Head() const;

  Fetched Finish(CURLcode code);

 private:
  void SetRequest(const http::Request& request);
  void SetRoute(const source::Route& route);
  void ReadPastLength();
  bool HasFallenSilent();
  size_t OnHeader(string_view line);
  bool MakeRoom(int64_t bytes);
  size_t OnBody(string_view bytes);

  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
  int64_t max_bytes_;
  std::string body_;
  std::vector<std::string> header_lines_;
  size_t header_bytes_ = 0;
  int64_t received_ = 0;
  io::Signal* full_ = nullptr;
  io::Room::Share* share_ = nullptr;
  io::Signal* share_changed_ = nullptr;
  absl::Time deadline_ = absl::InfiniteFuture();
  bool paused_ = false;
  int sends_ = 0;
  bool headers_ended_ = false;
  bool too_large_ = false;
  bool misframed_ = false;
  std::optional<int64_t> length_;  // As stated.
  bool reads_past_length_ = false;
  bool fell_silent_ = false;
  absl::Time last_heard_;
};

}  // namespace pagewarden::upstream
