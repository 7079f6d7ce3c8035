#include "service/config/settings.h"

#include "absl/strings/str_replace.h"
#include "tests/support/values.h"

namespace pagewarden::config {
namespace {

constexpr const char* kSample = R"(retention: 2d
budget:
  default: {max_bytes: 1.5MB}
sources:
  items:
    url: https://api.test/items
    records: /data
    pagination:
      style: cursor
      next: /next
      to: cursor
)";

std::string ErrorOf(const std::string& yaml) {
  return MessageOf(ParseSettings(yaml, "a.yaml").status());
}

std::string DigestOf(const std::string& yaml) {
  return Must(ParseSettings(yaml, "a.yaml")).sources.at("items")->contract_digest;
}

TEST(Settings, ReadsSizesAndDurations) {
  const Settings settings = Must(ParseSettings(kSample, "a.yaml"));
  EXPECT_EQ(settings.retention, absl::Hours(48));
  EXPECT_EQ(settings.default_budget.max_bytes(), 1'500'000);
  EXPECT_EQ(settings.default_budget.max_pages(), 10);
}

TEST(Settings, AnErrorNamesTheFileTheLineAndTheKey) {
  const auto edited = [](const char* from, const char* to) {
    return ErrorOf(absl::StrReplaceAll(kSample, {{from, to}}));
  };
  EXPECT_EQ(edited("next: /", "nxet: /"),
            R"(a.yaml:10: sources.items.pagination.nxet: unknown key; did you mean "next"?)");
  EXPECT_THAT(edited("2d", "2"), StartsWith("a.yaml:1: retention: must be a duration"));
  EXPECT_THAT(edited("/data", "data"),
              StartsWith("a.yaml:7: sources.items.records: must be a JSON Pointer"));
  EXPECT_THAT(edited("      to: cursor\n", ""),
              StartsWith(R"(a.yaml:8: sources.items.pagination: needs the key "to")"));
  EXPECT_THAT(edited("to: cursor", "next: /x"),
              StartsWith("a.yaml:11: sources.items.pagination.next: is given twice"));
  EXPECT_THAT(edited("    ", "\t"), HasSubstr("indented with a tab"));
  EXPECT_THAT(edited("1.5MB}", "1.5MB"), HasSubstr("not valid YAML"));
}

TEST(Settings, AFileAsPeopleSaveItReadsTheSame) {
  for (const std::string& yaml :
       {"\xEF\xBB\xBF" + std::string(kSample), absl::StrReplaceAll(kSample, {{"\n", "\r\n"}}),
        "---\n" + absl::StrReplaceAll(kSample, {{"\n", "  \n\n"}}) + "---\n"}) {
    EXPECT_EQ(DigestOf(yaml), DigestOf(kSample));
  }
  EXPECT_EQ(
      ErrorOf(absl::StrReplaceAll(kSample, {{"style: cursor", "style: Cursor"}, {"2d", "2D"}})),
      "OK");
}

TEST(Settings, OnlyTheContractIsInItsDigest) {
  EXPECT_EQ(DigestOf(StrCat(kSample, "    retry: {transient: 0}\n    description: x\n")),
            DigestOf(kSample));
  EXPECT_NE(DigestOf(StrCat(kSample, "    query: {state: open}\n")), DigestOf(kSample));
}

TEST(Settings, ContradictionsInASourceAreRefused) {
  for (const auto& [keys, message] : std::vector<std::pair<std::string, std::string>>{
           {"consistency: stable, pagination: {style: page, to: p}",
            "cannot be stable for the page style"},
           {"pagination: {style: link, next: /next}", "does not apply to the link style"},
           {"pagination: {style: link, has_more: /a, is_last: /b}",
            "cannot be given with has_more"},
           {"pagination: {style: cursor, next: next, to: c}", "is read from the response"},
           {"pagination: {style: offset, to: /offset}", "needs method: POST"},
           {"query: {page: 3}, pagination: {style: page, to: page}", "already sets"},
           {StrCat("params: {cursor: {}}, ", kCursor), "as sources.items.pagination.to does"},
           {StrCat("url: 'https://api.test/{org}', ", kCursor), "holds {org}"},
           {StrCat("url: 'https://me:pw@api.test/', ", kCursor), "use auth"},
           {StrCat("page_size: {to: n, default: 200, max: 100}, ", kCursor), "from 1 to 100"},
           {StrCat("item: {url: 'https://other.test/{id}'}, ", kCursor), "on the source's origin"},
           {StrCat("fields: {to: f, template: 'data({fields})'}, ", kCursor),
            "must also ask for \"next\""},
           {StrCat("responses: [{at: /ok, means: end}], ", kCursor), "one of equals"},
           {StrCat("auth: {bearer: {env: PAGEWARDEN_NO_SUCH}}, ", kCursor),
            "PAGEWARDEN_NO_SUCH is not set"}}) {
    EXPECT_THAT(ErrorOf("sources: {items: " + SourceYaml(keys) + "}"), HasSubstr(message));
  }
}

TEST(Settings, ASecretTypedIntoTheFileIsRefusedAndNotShown) {
  const std::string error = ErrorOf(StrCat(kSample, "    auth: {bearer: hunter2}\n"));
  EXPECT_THAT(error, HasSubstr("must be {env: NAME} or {file: PATH}"));
  EXPECT_THAT(error, Not(HasSubstr("hunter2")));
}

TEST(Settings, UnsafeOrEndlessFilesAreRefused) {
  EXPECT_THAT(ErrorOf(StrCat(kSample, "listen: 0.0.0.0:7420")), HasSubstr("must be on loopback"));
  EXPECT_THAT(ErrorOf(StrCat(kSample, "redis: {url: 'redis://127.0.0.1'}")),
              HasSubstr("needs keys"));
  EXPECT_THAT(ErrorOf("sources: &a {x: *a}"), HasSubstr("limit of 64 levels"));
  EXPECT_THAT(ErrorOf("# nothing\n"), HasSubstr("the file is empty"));
}

}  // namespace
}  // namespace pagewarden::config
