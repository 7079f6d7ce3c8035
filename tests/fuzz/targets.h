// What the fuzzer feeds. Besides not crashing, each checks what must hold of any input, and throws
// if it does not.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "service/base/text.h"

namespace pagewarden::fuzz {

void Links(const std::string& input);
void References(const std::string& input);
void Conditions(const std::string& input);
void Pages(const std::string& input);
void Configuration(const std::string& input);
void Mcp(const std::string& input);
void Downloads(const std::string& input);
void Values(const std::string& input);

// By the name of its folder in corpus/.
inline const std::map<std::string, void (*)(const std::string&)> kTargets = {
    {"links", Links},
    {"references", References},
    {"conditions", Conditions},
    {"pages", Pages},
    {"configuration", Configuration},
    {"mcp", Mcp},
    {"downloads", Downloads},
    {"values", Values}};

inline void Require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

// An input with several parts has a line of "%%" between them.
inline std::vector<std::string> PartsOf(const std::string& input) {
  return absl::StrSplit(input, "\n%%\n");
}

}  // namespace pagewarden::fuzz
