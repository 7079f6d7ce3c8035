// The part of a scan that is too large to store at each commit: the ids, cursors and distinct
// values that it has seen, and the records and walks that wait for a later step. Each step stores a
// delta, and whoever holds the lease replays the deltas it missed.
#pragma once

#include <bit>
#include <map>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "service/base/digest.h"
#include "service/scan/state/state.h"

namespace pagewarden::scan {

using Records = google::protobuf::RepeatedPtrField<stored::v1::Record>;

// A mark is already a keyed hash.
struct MarkHash {
  size_t operator()(const Mark& mark) const {
    return std::bit_cast<std::array<size_t, sizeof(Mark) / sizeof(size_t)>>(mark)[0];
  }
};

using Marks = absl::flat_hash_set<Mark, MarkHash>;
using Versions = absl::flat_hash_map<Mark, std::string, MarkHash>;

class WorkingSet {
 public:
  // Takes the next stored delta. False if it cannot be read.
  bool Replay(const std::string& delta);

  // Takes a new delta, and adds it to the scan's log: a large one in parts, each quick to store.
  void Append(stored::v1::Delta delta, Scan& scan, Writes& writes);

  int deltas() const { return deltas_; }
  // False if deltas are missing, or if it has some that were never committed or that Redis lost.
  bool IsCurrent(const Scan& scan) const { return chain_ == scan.log().delta_chain(); }

  const Marks& marks() const { return marks_; }
  const Versions& versions() const { return versions_; }
  // The records that the walk last held back.
  const Records& held(const Walk& walk) const { return held_.at(walk.number()); }
  // What a walk of Query.with has read so far, as JSON with commas between.
  string_view attached(const Walk& walk) const;
  // Of a walk that has not ended.
  const Seed& seed(int64_t key) const { return seeds_.at(key); }

 private:
  void AppendWhole(stored::v1::Delta delta, Scan& scan, Writes& writes);
  void Take(stored::v1::Delta delta, const std::string& bytes);

  Marks marks_;
  Versions versions_;
  std::map<int, Records> held_;
  std::map<int, std::string> attached_;
  std::map<int64_t, Seed> seeds_;
  int deltas_ = 0;
  std::string chain_;
};

}  // namespace pagewarden::scan
