// The scripts, presets, tool definitions and dashboard files that are built into the program.
#pragma once

#include <map>

#include "service/base/text.h"

namespace pagewarden::io {

// Their texts, by path under service/.
const std::map<string_view, string_view>& EmbeddedFiles();

}  // namespace pagewarden::io
