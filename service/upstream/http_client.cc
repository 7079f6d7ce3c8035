#include "service/upstream/http_client.h"

#include "service/upstream/download.h"
#include "service/upstream/easy.h"
#include "service/upstream/multi.h"

namespace pagewarden::upstream {
namespace {

// How long the connections that a burst opened are kept.
constexpr absl::Duration kIdleLife = absl::Minutes(1);

}  // namespace

Task<Fetched> HttpClient::Fetch(const scan::Transfer& transfer, const source::Route& route,
                                Abort* abort, const PieceSink& sink, io::Room::Share* share) {
  Abort never;
  Easy easy(transfer, route);
  if (closed_) co_return easy.Finish(CURLE_ABORTED_BY_CALLBACK);
  const std::string& origin = transfer.request.url.origin;
  Abort& own = abort != nullptr ? *abort : never;
  if (transfer.download_stall)
    co_return co_await Download(transfer, easy, own, sink).Run(FirstWithRoom(origin));
  if (share != nullptr) easy.PauseForRoom(*share, own.signal);
  const absl::Time began = absl::Now();
  const absl::Time hard_end = began + std::max(transfer.timeout, transfer.longest);
  absl::Duration waited;
  const Multi::Drain await_room = [&]() -> Task<bool> {
    const absl::Time paused = absl::Now();
    easy.MoveDeadline(hard_end);
    while (share->waits() && !own.requested && absl::Now() < hard_end)
      co_await own.signal.Wait(hard_end - absl::Now());
    waited += absl::Now() - paused;
    easy.MoveDeadline(std::min(hard_end, began + transfer.timeout + waited));
    co_return true;
  };
  const CURLcode code = co_await FirstWithRoom(origin).Perform(easy, own, &await_room);
  if (share != nullptr) share->Trim(easy.received());
  co_return easy.Finish(code);
}

// The first, so that a quiet origin has all its connections in one place to reuse.
Multi& HttpClient::FirstWithRoom(const std::string& origin) {
  if (absl::Now() - swept_at_ > absl::Seconds(1)) DropIdle();
  auto& multis = multis_[origin];
  const auto found = std::ranges::find_if(multis, &Multi::has_room);
  return *(found != multis.end() ? *found : multis.emplace_back(std::make_shared<Multi>(loop_)));
}

void HttpClient::DropIdle() {
  swept_at_ = absl::Now();
  for (auto& [origin, multis] : multis_)
    std::erase_if(multis, [](const auto& multi) { return multi->IdleFor(kIdleLife); });
  std::erase_if(multis_, [](const auto& entry) { return entry.second.empty(); });
}

void HttpClient::Close() {
  closed_ = true;
  for (const auto& [origin, multis] : multis_) {
    for (const auto& multi : multis) multi->Close();
  }
}

}  // namespace pagewarden::upstream
