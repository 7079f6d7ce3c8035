#include "tests/simulation/search_world.h"

#include <algorithm>
#include <cstdio>

namespace pagewarden::simulation {
namespace {

v1::StartScanRequest DrawRequest(Dice& dice) {
  v1::StartScanRequest request;
  request.mutable_query()->set_source("search");
  request.mutable_query()->set_parallel(dice.Percent(20));
  *request.mutable_budget() = DrawBudget(dice);
  return request;
}

}  // namespace

SearchWorld::SearchWorld(uint64_t seed, bool traces)
    : dice_(seed),
      api_(dice_),
      weather_(Weather::Draw(dice_)),
      churn_(dice_.Percent(40) ? dice_.Between(1, 50) : 0),
      request_(DrawRequest(dice_)),
      traces_(traces),
      replica_(Replica::Start(api_.SourcesYaml(), request_, *this, dice_)) {
  if (traces_)
    std::printf("%s\n%s\n", api_.SourcesYaml().c_str(), request_.ShortDebugString().c_str());
}

v1::ScanStatus SearchWorld::Run() {
  while (true) {
    v1::ScanStatus status = replica_.RunToStop();
    if (traces_) std::printf("%s\n", status.claim().c_str());
    const bool has_gaps = status.stop().reason() == v1::STOP_REASON_INCOMPLETE_COVERAGE;
    if (!status.stop().resumable() ||
        (has_gaps && !disturbed_ && status.coverage().pending() == 0)) {
      Judge(status);
      return status;
    }
    disturbed_ =
        !has_gaps && (disturbed_ || status.stop().reason() == v1::STOP_REASON_TIME_LIMIT_EXCEEDED);
    *request_.mutable_budget() = replica_.Resume(/*cost_per_request=*/1);
  }
}

bool SearchWorld::Crashes() {
  const bool crashes = weather_.Crashes(exchanges_, dice_);
  if (crashes && traces_) std::printf("crash\n");
  disturbed_ |= crashes;
  return crashes;
}

Answer SearchWorld::Serve(const scan::Transfer& transfer) {
  if (exchanges_ > 0 && dice_.Percent(churn_)) api_.Churn();
  Answer answer =
      weather_.Carry(exchanges_++, dice_, transfer, api_.Serve(transfer.request.url), traces_);
  // The byte limit leaves no gap, and would cut every retry of a range that fails for good.
  disturbed_ |= answer.is_disturbed && answer.outcome.kind != scan::Outcome::Kind::kTooLarge;
  Require(exchanges_ <= request_.budget().max_requests(), "max_requests was passed");
  Require(exchanges_ < 1000, "the ranges never narrow");
  return answer;
}

void SearchWorld::Receive(const v1::ScanRecord& record) {
  Require(received_.insert(std::stoi(record.id())).second, "a record was delivered twice");
  Require(std::ssize(received_) <= request_.budget().max_records(), "max_records was passed");
}

void SearchWorld::Judge(const v1::ScanStatus& status) const {
  Require(status.progress().records_inspected() == std::ssize(received_),
          "the count is not that of the records");
  if (status.exhaustive())
    return Require(std::ranges::includes(received_, api_.lasting()),
                   "an exhaustive scan missed a record");
  if (api_.ignores_bounds() || !api_.was_still()) return;
  Require(std::ranges::any_of(api_.lasting(), [this](int id) { return api_.IsCrowded(id); }),
          "a list that could be split is not exhaustive");
  Require(
      std::ranges::all_of(api_.lasting(),
                          [this](int id) { return received_.contains(id) || api_.IsCrowded(id); }),
      "a crowded range cost the records of another");
}

}  // namespace pagewarden::simulation
