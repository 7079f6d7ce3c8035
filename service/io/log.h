// The service's log: one JSON object a line, on standard error. Thread-safe.
#pragma once

#include <initializer_list>
#include <utility>

#include "service/base/text.h"

namespace pagewarden::io {

using LogFields = std::initializer_list<std::pair<string_view, string_view>>;

void LogInfo(string_view message, LogFields fields = {});
void LogWarning(string_view message, LogFields fields = {});
void LogError(string_view message, LogFields fields = {});

// Who did, or was refused, what. Fields that are empty are left out.
void LogAudit(string_view message, LogFields fields);

// For commands that run the service inside themselves, and have their own use for standard error.
void LogErrorsOnly();

}  // namespace pagewarden::io
