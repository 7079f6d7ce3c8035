// Drafts a source by asking a live list a few questions.
#pragma once

#include <functional>

#include "service/draft/access.h"
#include "service/source/reply.h"

namespace pagewarden::draft {

inline constexpr int kMaxProbeRequests = 20;

// Sends one GET with the credential.
using Get = std::function<absl::StatusOr<source::Reply>(const http::Request&)>;

struct Probed {
  Draft draft;
  bool proved = false;  // The draft itself fetched a second page that follows on from the first.
  int requests = 0;
};

// `url` holds no credential.
absl::StatusOr<Probed> Probe(const std::string& name, const Url& url, const Access& access,
                             const Get& get);

}  // namespace pagewarden::draft
