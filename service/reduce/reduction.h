// Everything that a query asks to be done with each record.
#pragma once

#include <vector>

#include "service/reduce/aggregator.h"
#include "service/reduce/filter.h"
#include "service/reduce/projection.h"

namespace pagewarden::reduce {

class Reduction {
 public:
  struct Verdict {
    bool kept = false;
    bool stops = false;  // Kept, and meets stop_when.
  };

  static absl::StatusOr<Reduction> Compile(const v1::Query& query);

  // Tests the record, aggregates it if it is kept, and notes which fields it had.
  Verdict Inspect(json::Value record, stored::v1::Tally& tally,
                  Aggregator::FirstSight first_sight) const;

  bool Keeps(json::Value record) const;

  // Every field that the query names, each once.
  const std::vector<Field>& fields() const { return fields_; }

 private:
  Filter where_;
  Filter stop_when_;
  std::vector<Aggregator> aggregators_;
  std::vector<Field> fields_;
};

// The fields of conditions and aggregates that no inspected record had. A result that rests on one
// of them most likely rests on a misspelling.
std::vector<std::string> UnseenTestedFields(const v1::Query& query, const stored::v1::Tally& tally);

// The same for Query.fields.
std::vector<std::string> UnseenDeliveredFields(const v1::Query& query,
                                               const stored::v1::Tally& tally);

}  // namespace pagewarden::reduce
