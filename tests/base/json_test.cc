#include "service/base/json.h"

#include <random>

#include "service/base/json_draft.h"
#include "tests/support/values.h"

namespace pagewarden::json {
namespace {

TEST(Json, RefusesAFaultAnywhere) {
  for (const char* text :
       {"",          " ",          "{",           "[1}",         "{]",
        "[1,]",      "[,1]",       "[1 2]",       R"({"a":1,})", R"({"a" 1})",
        R"({a:1})",  R"(["a":1])", "[01]",        "[1.]",        "[.5]",
        "[+1]",      "[1e]",       "[-]",         "[NaN]",       "[tru]",
        "[nullx]",   R"(["\x"])",  R"({"\q":1})", "[\"\n\"]",    "[\"\xff\"]",
        "[] []",     "[]x",        "{}}",         "1 2",         R"({"a":[{"b":[1,2}]}]})",
        R"(["a"b])", "\"open"}) {
    EXPECT_FALSE(Document::Parse(text).ok()) << text;
  }
}

TEST(Json, ValuesKeepTheirOwnBytes) {
  const Document document =
      Must(Document::Parse("\xEF\xBB\xBF { \"a\" : [ 123456789012345678901234567890 , 1.50e+3, { } "
                           "] , \"b\\/\" : \"\\u00e9\\n\" }\r\n"));
  EXPECT_EQ(document.root()["a"].raw(), "[ 123456789012345678901234567890 , 1.50e+3, { } ]");
  EXPECT_EQ(document.root().At({"a", "0"}).text(), "123456789012345678901234567890");
  EXPECT_EQ(document.root().At({"a", "2"}).raw(), "{ }");
  EXPECT_EQ(document.root()["b/"].text(), "é\n");
  EXPECT_TRUE(document.root().At({"a", "3", "x"}).missing());
  EXPECT_EQ(Must(Document::Parse(" -0.5 ")).root().raw(), "-0.5");
}

TEST(Json, NestingHasALimit) {
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_TRUE(Document::Parse(nested(kMaxDepth)).ok());
  EXPECT_THAT(MessageOf(Document::Parse(nested(kMaxDepth + 1)).status()), HasSubstr("128"));
  EXPECT_FALSE(Document::Parse(nested(1'000'000)).ok());
}

TEST(Json, WhateverParsesSurvivesBeingWrittenAgain) {
  std::mt19937 dice(1);
  const std::string alphabet = R"({}[]",:\ 019.e-tn)";
  int parsed = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text = R"({"a": [1, -2.5e3, {"b\"": "c\\"}, [], true], "d": null})";
    for (int edit = 0; edit < 2; ++edit)
      text[dice() % text.size()] = alphabet[dice() % alphabet.size()];
    const auto document = Document::Parse(text);
    if (!document.ok()) continue;
    ++parsed;
    const std::string compact = Draft(document->root()).Text();
    EXPECT_EQ(Draft(Must(Document::Parse(compact)).root()).Text(), compact) << text;
    EXPECT_EQ(std::ranges::count(compact, '['), std::ranges::count(text, '[')) << text;
  }
  EXPECT_GT(parsed, 50);
}

TEST(Json, HalfASurrogatePairStaysAsItsEscape) {
  const Document document = Must(Document::Parse(R"(["\ud83d\ude00 \\ud83d cut \uD83D", 1])"));
  EXPECT_EQ(document.root().At({"0"}).text(), "\xF0\x9F\x98\x80 \\ud83d cut \\uD83D");
  EXPECT_EQ(document.root().At({"1"}).raw(), "1");
  EXPECT_TRUE(Document::Parse(R"({"cut \ud83d": 1})").ok());
  EXPECT_FALSE(Document::Parse(R"(["\ud83d \x"])").ok());
  EXPECT_FALSE(Document::Parse(R"(["\ud8zz"])").ok());
}

TEST(Json, TooManyTinyValuesAreRefused) {
  std::string text = "[0";
  for (int i = 0; i < 2'000'000; ++i) text += ",0";
  EXPECT_THAT(MessageOf(Document::Parse(text + "]").status()), HasSubstr("2 million values"));
}

TEST(Json, PointersEscapeSlashAndTilde) {
  EXPECT_EQ(ParsePointer("/a~1b/~01"), Path({"a/b", "~1"}));
  EXPECT_EQ(FormatPointer({"a/b", "~1"}), "/a~1b/~01");
  EXPECT_FALSE(ParsePointer("a"));
  EXPECT_FALSE(ParsePointer("/~2"));
}

TEST(Json, ADraftMakesObjectsOnTheWay) {
  Draft draft(Must(Document::Parse(R"({"v":{"after":null},"list":[1]})")).root());
  draft.Set({"v", "after"}, Quote("a\"\x01"));
  draft.Set({"new", "n"}, "7");
  draft.Set({"list", "0"}, "2");
  EXPECT_EQ(draft.Text(), R"({"v":{"after":"a\"\u0001"},"list":[2],"new":{"n":7}})");
}

}  // namespace
}  // namespace pagewarden::json
