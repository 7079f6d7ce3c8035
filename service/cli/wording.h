// The API's messages as lines for a person, safe to print on a terminal.
#pragma once

#include <string>

#include "pagewarden/v1/scan_service.pb.h"
#include "pagewarden/v1/worklist_service.pb.h"

namespace pagewarden::cli {

std::string Describe(const v1::SourceInfo& source);
std::string Describe(const v1::FieldInfo& field);
std::string Describe(const v1::JournalEntry& entry);
std::string Describe(const v1::Gap& gap);
std::string Describe(const v1::ScanSummary& scan);
std::string Describe(const v1::ScanCounts& counts);
std::string Describe(const v1::Worklist& list);

}  // namespace pagewarden::cli
