// The files that people hand to the program: its configuration, and API descriptions.
#include "service/config/settings.h"
#include "service/draft/import.h"
#include "tests/fuzz/targets.h"

namespace pagewarden::fuzz {

void Configuration(const std::string& input) {
  // The loader opens the files that a configuration names, and the fuzzer must not choose any.
  if (absl::StrContains(input, "file") || absl::StrContains(input, "\\")) return;
  if (const auto settings = config::ParseSettings(input, "fuzz.yaml"); !settings.ok()) {
    Require(absl::StartsWith(settings.status().message(), "fuzz.yaml"),
            "an error does not name the file");
  }
  if (const auto api = draft::OpenApi::Parse(input, "fuzz.yaml"); api.ok()) {
    for (const draft::Draft& draft : draft::Import(*api, "https://api.test", {}).drafts)
      Require(draft.Load().ok(), "a draft does not load");
  }
}

}  // namespace pagewarden::fuzz
