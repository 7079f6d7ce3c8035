#include "service/store/worklist_store.h"

#include "service/io/system.h"
#include "service/scan/record_log.h"

namespace pagewarden::store {
namespace {

using worklist::Worklist;

constexpr int kRunLength = 1000;

std::string HeadKey(const std::string& id) { return KeyOf(id, "worklist"); }

std::string RunKey(const Worklist& list, int64_t run) {
  return KeyOf(list.view().worklist_id(), StrCat("items:", list.edition(), ":", run));
}

std::string JobKey(const Worklist& list, string_view part) {
  return KeyOf(worklist::JobDigest(list), part);
}

std::string ProgressKey(const Worklist& list) { return JobKey(list, "progress:" + list.edition()); }

std::string EntryKey(const Worklist& list, const std::string& record_id) {
  return JobKey(list, "item:" + worklist::IdempotencyKey(list, record_id));
}

absl::Duration LifeLeft(const Worklist& list) {
  return std::max(FromProto(list.view().expire_time()) - absl::Now(), absl::Milliseconds(1));
}

}  // namespace

absl::Status WorklistNotFound() {
  return Error(v1::ERROR_REASON_WORKLIST_NOT_FOUND,
               "this caller has no such worklist, or it is past its retention");
}

Task<absl::Status> WorklistStore::Create(Worklist list, const Items& items) {
  list.set_format(std::string(kFormat));
  list.set_edition(io::RandomHex(8));
  const auto put = [&](const std::string& key, const std::string& value) {
    return Command{"SET", key, value, "PX", Millis(LifeLeft(list) + absl::Seconds(1))};
  };
  for (int64_t from = 0; from < std::ssize(items); from += kRunLength) {
    stored::v1::ItemRun run;
    run.mutable_items()->Assign(
        items.begin() + from,
        items.begin() + std::min<int64_t>(from + kRunLength, std::ssize(items)));
    CO_RETURN_IF_ERROR(
        (co_await redis_.Run(put(RunKey(list, from / kRunLength), run.SerializeAsString())))
            .status());
  }
  const std::string& id = list.view().worklist_id();
  CO_RETURN_IF_ERROR(
      (co_await Apply({{HeadKey(id), "", list.SerializeAsString(), LifeLeft(list)}})).status());
  co_return (co_await redis_.Run(put(JobKey(list, "newest"), id))).status();
}

Result<Seen<Worklist>> WorklistStore::Load(const std::string& id) {
  if (!scan::IsId(id)) co_return WorklistNotFound();
  CO_ASSIGN_OR_RETURN(const Reply reply, co_await redis_.Run({"GET", HeadKey(id)}));
  if (reply.is_nil()) co_return WorklistNotFound();
  Seen<Worklist> seen{.bytes = reply.text};
  CO_RETURN_IF_ERROR(Decode(reply, "the worklist", seen.value));
  CO_RETURN_IF_ERROR(CheckFormat({.text = seen.value.format()}));
  co_return seen;
}

Result<bool> WorklistStore::Replace(const Seen<Worklist>& changed) {
  const Worklist& list = changed.value;
  co_return co_await Apply({{HeadKey(list.view().worklist_id()), changed.bytes,
                             list.SerializeAsString(), LifeLeft(list)}});
}

Result<std::string> WorklistStore::Newest(const Worklist& list) {
  CO_ASSIGN_OR_RETURN(const Reply reply, co_await redis_.Run({"GET", JobKey(list, "newest")}));
  co_return reply.text;
}

Result<WorklistStore::Items> WorklistStore::ReadItems(const Worklist& list, int from, int to) {
  Items items;
  to = std::min(to, list.view().counts().total());
  while (from < to) {
    CO_ASSIGN_OR_RETURN(const Reply reply,
                        co_await redis_.Run({"GET", RunKey(list, from / kRunLength)}));
    stored::v1::ItemRun run;
    CO_RETURN_IF_ERROR(Decode(reply, "part of the worklist", run));
    do {
      items.push_back(run.items().at(from % kRunLength));
    } while (++from < to && from % kRunLength != 0);
  }
  co_return items;
}

Result<Rows> WorklistStore::ReadRows(const Worklist& list, Items items) {
  Rows read;
  for (size_t from = 0; from < items.size(); from += kRunLength) {
    std::vector<std::string> keys;
    for (size_t i = from; i < std::min(from + kRunLength, items.size()); ++i) {
      keys.push_back(EntryKey(list, items[i].id()));
    }
    CO_ASSIGN_OR_RETURN(std::vector<std::string> values, co_await ReadCells(redis_, keys));
    for (std::string& value : values) {
      worklist::Row row{std::move(items[read.rows.size()])};
      CO_RETURN_IF_ERROR(
          Decode({.type = Reply::Type::kText, .text = value}, "a receipt", row.entry));
      read.rows.push_back(std::move(row));
      read.bytes.push_back(std::move(value));
    }
  }
  co_return read;
}

// Progress that Redis lost is no harm: claims go through the items again, and the ledger decides.
Result<Seen<worklist::WorkProgress>> WorklistStore::ReadProgress(const Worklist& list) {
  CO_ASSIGN_OR_RETURN(const Reply reply, co_await redis_.Run({"GET", ProgressKey(list)}));
  Seen<worklist::WorkProgress> seen{.bytes = reply.text};
  if (!reply.is_nil()) CO_RETURN_IF_ERROR(Decode(reply, "the worklist's progress", seen.value));
  co_return seen;
}

Change WorklistStore::EntryChange(const Worklist& list, const std::string& record_id,
                                  std::string from, const worklist::Entry& to,
                                  absl::Duration retention) {
  // An entry that went before its worklist would let the item be handed out again.
  return {EntryKey(list, record_id), std::move(from), to.SerializeAsString(),
          std::max(retention, LifeLeft(list))};
}

Change WorklistStore::ProgressChange(const Worklist& list,
                                     const Seen<worklist::WorkProgress>& changed) {
  return {ProgressKey(list), changed.bytes, changed.value.SerializeAsString(), LifeLeft(list)};
}

}  // namespace pagewarden::store
