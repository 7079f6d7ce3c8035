// Reading a scan's records.
#include "service/engine/operations.h"
#include "service/engine/runner.h"
#include "service/engine/scan_access.h"
#include "service/scan/records/delivery.h"
#include "service/scan/records/lookup.h"

namespace pagewarden::engine {
namespace {

constexpr int kMaxIds = 100;
constexpr int kHintsPerRead = 1000;
// Another replica's commits cannot wake a call here, so it looks again, ever less often.
constexpr absl::Duration kFirstPoll = absl::Milliseconds(10);
constexpr absl::Duration kLongestPoll = absl::Milliseconds(200);
// While this replica runs the scan, only a cancel from elsewhere can go unseen.
constexpr absl::Duration kLocalPoll = absl::Seconds(1);

// About as many chunks as the reply has room for.
int ChunksToRead(const stored::v1::Log& log, const scan::Delivery& delivery) {
  const int64_t by_records = int64_t{delivery.records_left()} * log.chunks() / log.records();
  const int64_t by_bytes = static_cast<int64_t>(delivery.bytes_left()) * log.chunks() / log.bytes();
  return static_cast<int>(std::clamp<int64_t>(std::min(by_records, by_bytes), 1, 32));
}

// Takes what the log holds, until the reply is full.
Task<absl::Status> Fill(Engine& engine, const scan::Scan& scan, scan::Delivery& delivery) {
  while (!delivery.full() && delivery.next().chunk < scan.log().chunks()) {
    const int from = delivery.next().chunk;
    const int to = std::min(from + ChunksToRead(scan.log(), delivery), scan.log().chunks());
    CO_ASSIGN_OR_RETURN(const auto chunks, co_await engine.scans.ReadChunks(scan.id(), from, to));
    for (const scan::Chunk& chunk : chunks) {
      if (!delivery.full()) CO_RETURN_IF_ERROR(delivery.Take(scan, chunk));
    }
  }
  // Also shows that the records and the status come from one and the same log.
  co_return delivery.next().chunk < scan.log().chunks() ? absl::OkStatus()
                                                        : delivery.Reach(scan, nullptr);
}

Result<v1::NextPageResponse> Answer(Engine& engine, const scan::Scan& scan, Reading reading) {
  if (const scan::ReadState read = reading.ReadAfter(); read != reading.read)
    CO_RETURN_IF_ERROR(co_await engine.scans.NoteRead(scan.id(), read));
  co_return std::move(reading).Finish(scan);
}

// Checks the reference, and answers with no records.
Result<v1::NextPageResponse> Confirm(Engine& engine, const store::StoredScan& stored,
                                     const scan::Reference& ref, const scan::ReplyLimits& limits) {
  const scan::Scan& scan = stored.scan;
  CO_ASSIGN_OR_RETURN(const auto chunks,
                      co_await engine.scans.ReadChunks(
                          scan.id(), ref.chunk, std::min(ref.chunk + 1, scan.log().chunks())));
  scan::Delivery delivery(scan, ref, limits);
  CO_RETURN_IF_ERROR(delivery.Reach(scan, chunks.empty() ? nullptr : chunks.data()));
  co_return co_await Answer(engine, scan, {std::move(delivery), stored.read});
}

absl::Status CheckDigest(const v1::NextPageRequest& request, const scan::Scan& scan) {
  if (request.query_digest().empty() || request.query_digest() == scan.query_digest())
    return absl::OkStatus();
  return Error(v1::ERROR_REASON_CURSOR_QUERY_MISMATCH, "the reference belongs to another query");
}

// Leaves the reading with the demand, for the runner to fill.
void Post(Demand& demand, Reading reading, const stored::v1::Log& log) {
  demand.target = reading.delivery.target();
  demand.target_bytes = log.bytes() + static_cast<int64_t>(reading.delivery.bytes_left());
  demand.reading = std::move(reading);
}

// Sets the runner going, and returns when the scan is worth another look.
Task<> AwaitChange(Runner& runner, const Demand& demand, uint64_t changes, absl::Duration poll,
                   absl::Time answer_by) {
  runner.Kick();
  const absl::Time look_by = std::min(absl::Now() + kLocalPoll, answer_by);
  do {
    co_await runner.changed().Wait(changes, std::min(poll, look_by - absl::Now()));
    poll = std::min(2 * poll, kLongestPoll);
  } while (runner.changed().count() == changes && runner.busy() && !*demand.hangup &&
           absl::Now() < look_by);
  while (demand.in_handover && !demand.reply) co_await runner.changed().Wait(kFirstPoll);
}

// The chunks that may hold one of the ids, newest first.
Result<std::vector<int>> LikelyChunks(Engine& engine, const scan::Scan& scan,
                                      const scan::Lookup& lookup) {
  std::vector<int> chunks;
  for (int from = 0; from < scan.log().chunks(); from += kHintsPerRead) {
    CO_ASSIGN_OR_RETURN(const auto batch,
                        co_await engine.scans.ReadIdHints(
                            scan.id(), from, std::min(from + kHintsPerRead, scan.log().chunks())));
    for (int i = 0; i < std::ssize(batch); ++i) {
      if (lookup.MayBeIn(batch[i])) chunks.push_back(from + i);
    }
  }
  std::ranges::reverse(chunks);
  co_return chunks;
}

}  // namespace

Result<v1::NextPageResponse> NextPage(Engine& engine, const Call& call,
                                      const v1::NextPageRequest& request) {
  const auto ref = scan::Reference::Parse(request.ref());
  if (!ref) {
    co_return Error(v1::ERROR_REASON_INVALID_REF,
                    "ref must be a next_ref, a resume_ref or a first_ref, exactly as it was given");
  }
  CO_ASSIGN_OR_RETURN(const auto limits, scan::ReplyLimits::Of(request));
  const absl::Time answer_by = std::min(call.AnswerBy(absl::Now()), absl::Now() + limits.max_wait);
  const auto demand =
      std::make_shared<Demand>(Demand{.hangup = call.hangup, .traceparent = call.traceparent});
  std::shared_ptr<Runner> runner = engine.runners.Find(ref->scan_id);
  bool has_waited = false;

  // The usual call wants the page after the one that this replica has just given it.
  if (const scan::Scan* scan = runner ? runner->AtRest() : nullptr;
      scan != nullptr && !request.confirm_only() && !request.peek() && !engine.runners.draining() &&
      request.ref() == scan::Reference::End(*scan).Text()) {
    CO_RETURN_IF_ERROR(CheckAccess(engine, call, *scan, access::Permission::kUse));
    CO_RETURN_IF_ERROR(CheckDigest(request, *scan));
    Reading reading{{*scan, *ref, limits}};
    CO_RETURN_IF_ERROR(reading.delivery.Reach(*scan, nullptr));
    Post(*demand, std::move(reading), scan->log());
    runner->Add(demand);
    co_await AwaitChange(*runner, *demand, runner->changed().count(), kFirstPoll, answer_by);
    has_waited = true;
  }

  for (absl::Duration poll = kFirstPoll;; poll = std::min(2 * poll, kLongestPoll)) {
    if (demand->reply) co_return *std::move(demand->reply);
    CO_RETURN_IF_ERROR(demand->failure);
    std::optional<Reading> reading = std::exchange(demand->reading, std::nullopt);
    const uint64_t changes = runner ? runner->changed().count() : 0;
    CO_ASSIGN_OR_RETURN(const auto stored,
                        co_await LoadFor(engine, call, ref->scan_id, access::Permission::kUse));
    const scan::Scan& scan = stored.scan;
    CO_RETURN_IF_ERROR(CheckDigest(request, scan));
    if (request.confirm_only()) co_return co_await Confirm(engine, stored, *ref, limits);
    if (!reading)
      reading.emplace(Reading{.delivery = {scan, *ref, limits}, .peeks = request.peek()});
    reading->read = stored.read;
    CO_RETURN_IF_ERROR(co_await Fill(engine, scan, reading->delivery));

    const bool out_of_time = has_waited && absl::Now() >= answer_by;
    if (reading->delivery.has_enough() || !scan::IsOpen(scan) || out_of_time || *call.hangup ||
        engine.runners.draining()) {
      co_return co_await Answer(engine, scan, *std::move(reading));
    }
    if (!runner) runner = engine.runners.For(scan.id());
    if (!std::exchange(has_waited, true)) runner->Add(demand);
    Post(*demand, *std::move(reading), scan.log());
    co_await AwaitChange(*runner, *demand, changes, poll, answer_by);
  }
}

Result<v1::GetRecordsResponse> GetRecords(Engine& engine, const Call& call,
                                          const v1::GetRecordsRequest& request) {
  if (request.ids().empty() || request.ids_size() > kMaxIds) {
    co_return Invalid("ids", StrCat("must hold from 1 to ", kMaxIds, " ids"));
  }
  CO_ASSIGN_OR_RETURN(const auto stored,
                      co_await LoadFor(engine, call, request.scan_id(), access::Permission::kUse));
  if (stored.scan.has_answer())
    co_return Error(v1::ERROR_REASON_WRONG_STATE, "the rows of an answer have no ids");
  if (stored.scan.query().aggregates_only()) {
    co_return Error(v1::ERROR_REASON_WRONG_STATE,
                    "the scan is aggregates_only, so it kept no records");
  }
  CO_RETURN_IF_ERROR(scan::CheckLookup(
      stored.scan, *engine.settings->sources.at(stored.scan.query().source()), request));
  scan::Lookup lookup(stored.scan, request);
  CO_ASSIGN_OR_RETURN(const std::vector<int> likely,
                      co_await LikelyChunks(engine, stored.scan, lookup));
  for (const int index : likely) {
    if (lookup.done()) break;
    CO_ASSIGN_OR_RETURN(const auto chunks,
                        co_await engine.scans.ReadChunks(stored.scan.id(), index, index + 1));
    lookup.Search(chunks[0]);
  }
  co_return std::move(lookup).Finish();
}

}  // namespace pagewarden::engine
