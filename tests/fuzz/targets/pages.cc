// A source's letter, and then responses: a status, header lines, a blank line and the body.
#include <simdjson.h>

#include <set>

#include "absl/strings/numbers.h"
#include "tests/fuzz/targets.h"
#include "tests/support/scripted_scan.h"

namespace pagewarden::fuzz {
namespace {

const std::map<std::string, std::string> kSources = {
    {"c",
     "consistency: stable, pagination: {style: cursor, next: /next, to: cursor, total: /total}"},
    {"l", "version: /v, pagination: {style: link}"},
    {"u", "id: [/id, /v], pagination: {style: url, next: /next}"},
    {"k", "consistency: stable, pagination: {style: keyset, key: /id, to: after}"},
    {"o",
     "consistency: stable, page_size: {to: limit, max: 3}, pagination: {style: offset, to: offset, "
     "total: /total}"},
    {"x", "format: xml, records: /list/item, pagination: {style: cursor, next: /list/next, to: c}"},
    {"s", "format: csv, records: '', pagination: {style: page, to: page}"},
    {"j", "format: jsonl, records: '', pagination: {style: link}"},
    {"m",
     "format: mcp, records: /result/items, pagination: {style: cursor, next: /result/next, to: c}"},
};

http::Response ResponseOf(const std::string& text) {
  const std::pair<string_view, std::string> halves =
      absl::StrSplit(text, absl::MaxSplits("\n\n", 1));
  http::Response response{.body = halves.second};
  for (const string_view line : absl::StrSplit(halves.first, '\n')) {
    const std::pair<string_view, string_view> field =
        absl::StrSplit(line, absl::MaxSplits(": ", 1));
    if (int status = 0; absl::SimpleAtoi(line, &status)) {
      response.status = std::clamp(status, 100, 999);
    } else {
      response.headers.Add(field.first, field.second);
    }
  }
  return response;
}

// simdjson's DOM is a second opinion, but for large numbers, lone surrogates, depth and a BOM.
void CompareParsers(const std::string& body) {
  static simdjson::dom::parser parser;
  const simdjson::error_code error = parser.parse(body).error();
  const auto document = json::Document::Parse(body);
  if (error == simdjson::SUCCESS) {
    Require(document.ok() || absl::StrContains(document.status().message(), "nested"),
            "valid JSON was refused");
  } else if (document.ok()) {
    Require(error == simdjson::NUMBER_ERROR || absl::StartsWith(body, "\xEF\xBB\xBF") ||
                (error == simdjson::STRING_ERROR &&
                 absl::StrContains(absl::AsciiStrToLower(body), "\\ud")),
            "invalid JSON was accepted");
  }
}

}  // namespace

void Pages(const std::string& input) {
  const auto parts = PartsOf(input);
  const auto keys = kSources.find(parts[0]);
  if (keys == kSources.end()) return;
  ScriptedScan scan(keys->second, "budget {max_duration {seconds: 3600}}");
  for (size_t i = 1; i < parts.size() && scan::IsOpen(scan.scan()); ++i) {
    const http::Response response = ResponseOf(parts[i]);
    CompareParsers(response.body);
    scan.Reply(response);
  }

  for (const scan::Transfer& transfer : scan.sent)
    Require(transfer.request.url.origin == "https://api.test", "a request left the origin");
  std::set<string_view> ids;
  for (const scan::Chunk& chunk : scan.written.chunks) {
    for (int i = 0; i < chunk.size(); ++i) {
      Require(ids.insert(chunk[i].id).second, "an id was kept twice");
      Require(IsUtf8(chunk[i].id) && json::Document::Parse(chunk[i].json).ok(),
              "a record is not JSON");
    }
  }
  const v1::ScanReport report = scan.report();
  Require(!report.status().exhaustive() || scan.stop() == "END_OF_COLLECTION",
          "a partial scan claims all");
  // Protobuf would refuse to read back text that is not UTF-8.
  Require(scan::Scan().ParseFromString(scan.scan().SerializeAsString()) &&
              v1::ScanReport().ParseFromString(report.SerializeAsString()),
          "the state or the report cannot be read back");
  for (const v1::JournalEntry& entry : scan.written.journal)
    Require(v1::JournalEntry().ParseFromString(entry.SerializeAsString()),
            "the journal cannot be read back");
}

}  // namespace pagewarden::fuzz
