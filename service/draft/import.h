// Drafts a source for each list operation of an API description.
#pragma once

#include "service/draft/access.h"
#include "service/draft/openapi.h"

namespace pagewarden::draft {

struct Imported {
  std::vector<Draft> drafts;  // Each passes the service's loader.
  // Every other GET operation, with the reason.
  std::vector<std::string> skipped;
};

// `base_url` is absolute, and the operations' paths are added to it.
Imported Import(const OpenApi& api, const std::string& base_url, const Access& access);

}  // namespace pagewarden::draft
