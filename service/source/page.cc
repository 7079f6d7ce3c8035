#include "service/source/page.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "service/base/json_draft.h"
#include "service/source/framing.h"
#include "service/source/link_header.h"
#include "service/source/style.h"

namespace pagewarden::source {
namespace {

constexpr size_t kMaxIdBytes = 2048;

// True, or not empty.
bool IsSet(json::Value value) {
  if (value.is_container()) return value.has_children();
  return value.exists() && !value.text().empty() && value.raw() != "false" && value.raw() != "0";
}

// A name less its case and punctuation.
std::string LettersOf(string_view key) {
  std::string letters;
  for (const char letter : key) {
    if (absl::ascii_isalnum(letter)) letters += absl::ascii_tolower(letter);
  }
  return letters;
}

bool NamesAContinuation(string_view key) {
  static constexpr std::array<string_view, 10> kNames = {
      "hasmore",  "hasnext",       "next",     "nextcursor", "nexttoken",
      "nextpage", "nextpagetoken", "nextlink", "nexturl",    "odatanextlink"};
  return std::ranges::count(kNames, LettersOf(key)) > 0;
}

// The body, and each object on the way to the records. An envelope such as JSON-RPC's or XML's root
// must not hide what the page says of itself.
std::vector<json::Value> Levels(const Source& source, const Reply& reply) {
  std::vector<json::Value> levels = {reply.root()};
  for (size_t i = 0; i + 1 < source.records.size(); ++i)
    levels.push_back(levels.back().At({source.records[i]}));
  return levels;
}

std::string UndeclaredContinuation(const Source& source, const Reply& reply) {
  const std::string links = reply.headers().Get("Link").value_or("");
  const auto next = NextLink(links);
  if (next.ok() ? next->has_value() : absl::StrContains(absl::AsciiStrToLower(links), "next"))
    return "a Link header with rel=next";
  if (RangeEndsEarly(reply)) return "a Content-Range that ends before its total";
  for (const json::Value level : Levels(source, reply)) {
    for (const json::Value member : level) {
      if (NamesAContinuation(member.key()) && IsSet(member))
        return "the field " + Quoted(member.key());
    }
  }
  return "";
}

std::string Incompleteness(const Source& source, const Reply& reply, const ResponseRule* ending) {
  for (size_t i = 0; i < source.responses.size(); ++i) {
    const ResponseRule& rule = source.responses[i];
    if (rule.means == Meaning::kIncomplete && Matches(rule, reply)) {
      return StrCat("matched responses[", i, "], which means incomplete");
    }
  }
  for (const json::Value level : Levels(source, reply)) {
    for (const json::Value member : level) {
      const std::string name = LettersOf(member.key());
      if ((name != "error" && name != "errors") || !IsSet(member)) continue;
      // A rule that names this very error as the ending has explained it.
      const bool explained = ending != nullptr && ending->at &&
                             std::ranges::count(ending->at->path, std::string(member.key())) > 0;
      if (!explained) return StrCat("had an ", Quoted(member.key()), " beside its records");
    }
  }
  return source.shows_truncation ? "" : SignOfCut(reply);
}

// Of two members with one name only the last is read, which could drop records or a cursor.
std::optional<Fault> Ambiguity(const Source& source, const Reply& reply) {
  for (const json::Value level : Levels(source, reply)) {
    if (!level.is(json::Type::kObject)) continue;
    absl::flat_hash_map<string_view, string_view> seen;
    for (const json::Value member : level) {
      if (seen.try_emplace(member.key(), member.raw()).first->second != member.raw())
        return Fault{.detail = "the body has two different values for " + Quoted(member.key())};
    }
  }
  return std::nullopt;
}

// A body such as null or a bare array is not an envelope that merely left its records out.
bool MayOmitRecords(const Source& source, const Reply& reply) {
  return source.records_optional &&
         (source.records.empty() || reply.root().is(json::Type::kObject) ||
          reply.root().At({source.records[0]}).exists());
}

// Where an absent array means no records, a misspelled one would mean an empty collection.
bool HasOtherRecords(const Source& source, const Reply& reply) {
  if (source.records.empty()) return false;
  for (const json::Value member :
       reply.root().At({source.records.begin(), source.records.end() - 1})) {
    const bool holds_objects =
        member.is(json::Type::kArray) && member.At({"0"}).is(json::Type::kObject);
    if (holds_objects && member.key() != "errors" && member.key() != "warnings") return true;
  }
  return false;
}

std::optional<Fault> ReadRecords(const Source& source, json::Value array,
                                 std::vector<Record>& records) {
  for (const json::Value element : array) {
    const json::Value value = element.At(source.each);
    const auto fault = [&](v1::StopReason reason, const std::string& problem) {
      return Fault{reason, StrCat("record ", records.size() + 1, " of the page ", problem)};
    };
    Record record{IdOf(source, value), VersionOf(source, value), value};
    if (record.id.empty()) {
      return fault(v1::STOP_REASON_INVALID_PAGE,
                   "has no text or number for an id at " +
                       absl::StrJoin(source.id, " and ", [&](std::string* out, const auto& path) {
                         *out +=
                             Quoted(json::FormatPointer(source.each) + json::FormatPointer(path));
                       }));
    }
    if (std::max(record.id.size(), record.version.size()) > kMaxIdBytes) {
      return fault(v1::STOP_REASON_INVALID_PAGE,
                   StrCat("has an id or version past the limit of ", kMaxIdBytes, " bytes"));
    }
    if (value.raw().size() > kMaxRecordBytes) {
      return fault(v1::STOP_REASON_PAGE_TOO_LARGE, "is past the limit of 3 MB for one record");
    }
    records.push_back(std::move(record));
  }
  return std::nullopt;
}

std::optional<bool> ReadFlag(const Pagination& pagination, const Reply& reply) {
  if (!pagination.flag) return std::nullopt;
  const std::string text = absl::AsciiStrToLower(reply.Read(*pagination.flag).text);
  if (text != "true" && text != "false" && text != "1" && text != "0") return std::nullopt;
  return (text == "true" || text == "1") != pagination.flag_means_last;
}

std::optional<int64_t> ReadTotal(const Pagination& pagination, const Reply& reply) {
  if (!pagination.total) return std::nullopt;
  const Found found = reply.Read(*pagination.total);
  int64_t total = 0;
  if (!absl::SimpleAtoi(absl::StripSuffix(found.text, ".0"), &total) || total < 0) {
    return std::nullopt;
  }
  return total;
}

}  // namespace

std::variant<Page, Fault> ReadPage(const Source& source, const Reply& reply, const Scalar* sent,
                                   bool ends_by_rule) {
  Page page{.ends_by_rule = ends_by_rule};
  if (ends_by_rule && !reply.is_success()) return page;

  // An ending that rests on something being absent excuses nothing else that is absent or wrong.
  const ResponseRule* ending = ends_by_rule ? DecidingRule(source, reply) : nullptr;
  const bool says_end = ending != nullptr && ending->exists != false;
  const bool no_content = reply.status() == 204 || (says_end && reply.body().empty());
  if (absl::IsOutOfRange(reply.parse_status())) {
    return Fault{v1::STOP_REASON_PAGE_TOO_LARGE,
                 StrCat("a page has too many values. ", reply.parse_status().message())};
  }
  if (!no_content && !reply.parse_status().ok()) {
    return Fault{.detail = std::string(reply.parse_status().message())};
  }
  if (auto fault = Ambiguity(source, reply)) return *std::move(fault);
  const json::Value array = reply.root().At(source.records);
  if (array.is(json::Type::kArray)) {
    if (auto fault = ReadRecords(source, array, page.records)) return *std::move(fault);
  } else if (array.exists() || !(no_content || says_end || MayOmitRecords(source, reply))) {
    return Fault{.detail = "the body has no array of records at " +
                           Quoted(json::FormatPointer(source.records))};
  }

  if (!array.exists() && source.records_optional && HasOtherRecords(source, reply)) {
    return Fault{.detail =
                     StrCat("the body has nothing at ", Quoted(json::FormatPointer(source.records)),
                            " but another array of objects beside it; check the source's records")};
  }

  page.continuation = source.pagination.style->Next(source, reply, page.records, sent);
  page.more = ReadFlag(source.pagination, reply);
  page.total = ReadTotal(source.pagination, reply);
  page.incomplete = Incompleteness(source, reply, says_end ? ending : nullptr);
  if (page.continuation.token_absent) page.undeclared = UndeclaredContinuation(source, reply);
  if (source.snapshot) {
    const Found found = reply.Read(source.snapshot->from);
    if (found.is_text_or_number && !found.text.empty()) page.snapshot = found.scalar();
  }
  return page;
}

std::string IdOf(const Source& source, json::Value record) {
  if (source.id.size() == 1) {
    const json::Value id = record.At(source.id[0]);
    if (source.id[0].empty() && id.is_container()) return json::Draft(id).Text();
    return id.is_text_or_number() ? std::string(id.text()) : "";
  }
  std::vector<std::string> parts;
  for (const json::Path& path : source.id) {
    const json::Value part = record.At(path);
    if (!part.is_text_or_number()) return "";
    parts.push_back(part.is(json::Type::kString) ? json::Quote(part.text())
                                                 : std::string(part.raw()));
  }
  return StrCat("[", absl::StrJoin(parts, ","), "]");
}

std::string VersionOf(const Source& source, json::Value record) {
  if (!source.version) return "";
  const json::Value version = record.At(*source.version);
  return version.is_text_or_number() ? std::string(version.text()) : "";
}

}  // namespace pagewarden::source
