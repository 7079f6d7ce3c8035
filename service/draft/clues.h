// What one response suggests about its list.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/source/reply.h"

namespace pagewarden::draft {

// Where the records are, and what identifies one.
struct Shape {
  json::Path records;
  json::Path each;
  std::optional<json::Path> id;

  // Empty if the reply has no such array.
  std::vector<std::string> IdsIn(const source::Reply& reply) const;
};

// Empty if the body has no array.
std::optional<Shape> GuessShape(json::Value body);

// The members of `pagination`, as YAML.
using Guess = std::vector<std::pair<std::string, std::string>>;

// Ways to go on from this first page, likeliest first. `size_param` is the one that it was asked
// with.
std::vector<Guess> GuessPagination(const source::Reply& reply, const Shape& shape,
                                   const std::string& size_param);

// Where the reply states a total of at least `least`.
std::optional<source::Place> GuessTotal(const source::Reply& reply, int64_t least);

// Whether the reply has a link, a token or a flag that says that more follow.
bool SaysMore(const source::Reply& reply);

}  // namespace pagewarden::draft
