#include "service/source/request.h"

#include "service/source/link_header.h"
#include "service/source/reply.h"
#include "tests/support/values.h"

namespace pagewarden::source {
namespace {

Selection With(const std::string& params) {
  return {.params = Proto<v1::Query>(params).params(), .page_size = 10};
}

stored::v1::Secrets At(const Scalar& cursor) {
  stored::v1::Secrets position;
  *position.mutable_cursor() = cursor;
  return position;
}

TEST(Request, AValueStaysDataInEveryPlace) {
  const auto source = SourceFrom(StrCat(
      "url: 'https://api.test/{org}/{team}', method: POST, params: {org: {}, team: {}, q: {}, "
      "b: {to: /filter/b}, h: {to: 'header:X-H'}}, ",
      kCursor));
  const http::Request request = BuildRequest(
      *source,
      With(
          R"(params [{key: 'org' value: '{team}/a?b'}, {key: 'team' value: 't'}, {key: 'q' value: '1&admin=1'},
                               {key: 'b' value: '","x":"'}, {key: 'h' value: 'a: b'}])"),
      At(TextScalar("a+b/= é")));
  EXPECT_EQ(request.url.Text(),
            "https://api.test/%7Bteam%7D%2Fa%3Fb/t?q=1%26admin%3D1&cursor=a%2Bb%2F%3D%20%C3%A9");
  EXPECT_EQ(request.body, R"({"filter":{"b":"\",\"x\":\""}})");
  EXPECT_EQ(request.headers.Get("x-h"), "a: b");
}

TEST(Request, BadParametersAreRefusedWithWhatIsAllowed) {
  const auto source = SourceFrom(StrCat(
      "url: 'https://api.test/{org}', params: {org: {default: a}, n: {type: integer}, "
      "c: {one_of: [red, blue]}, l: {type: list}, h: {to: 'header:X'}, p: {pattern: 'a+'}}, ",
      kCursor));
  for (const auto& [name, value, message] :
       std::vector<std::array<std::string, 3>>{{"org", "..", "goes in the path"},
                                               {"org", "", "goes in the path"},
                                               {"org", "a/../b", "goes in the path"},
                                               {"n", "1.5", "whole number"},
                                               {"c", "green", "one of red, blue"},
                                               {"l", "a,b", "JSON array"},
                                               {"h", "a\r\nB: c", "goes in a header"},
                                               {"p", "ab", "must match a+"},
                                               {"cursor", "x", "takes only c, h, l, n, org, p"},
                                               {"p", std::string(9000, 'a'), "limit of 8,192"}}) {
    ParamValues values;
    values[name] = value;
    EXPECT_THAT(MessageOf(ResolveParams(*source, values)), HasSubstr(message));
  }
}

TEST(Request, ListsRepeatJoinOrBecomeArrays) {
  const auto source =
      SourceFrom(StrCat("method: POST, params: {a: {type: list}, b: {type: list, separator: '|'}, "
                        "c: {type: list, to: /c}}, page_size: {to: /size, default: 10}, ",
                        kCursor));
  const http::Request request = BuildRequest(
      *source,
      With(
          R"(params [{key: 'a' value: '["x",1]'}, {key: 'b' value: '["x",1]'}, {key: 'c' value: '["x",1]'}])"),
      {});
  EXPECT_EQ(request.url.query, "a=x&a=1&b=x%7C1");
  EXPECT_EQ(request.body, R"({"c":["x",1],"size":10})");
}

TEST(Request, ResendKeepsOnlyWhatGoesWithAToken) {
  const auto source = SourceFrom(
      "query: {state: open}, page_size: {to: limit, default: 10}, "
      "pagination: {style: cursor, next: /next, to: page_info, resend: [limit]}");
  EXPECT_EQ(BuildRequest(*source, With(""), {}).url.query, "state=open&limit=10");
  EXPECT_EQ(BuildRequest(*source, With(""), At(TextScalar("x"))).url.query, "limit=10&page_info=x");
}

TEST(Request, ACursorKeepsItsTypeInABody) {
  const auto source =
      SourceFrom("method: POST, pagination: {style: cursor, next: /next, to: /after}");
  EXPECT_EQ(BuildRequest(*source, {}, At(NumberScalar(1900000000000000001))).body,
            R"({"after":1900000000000000001})");
  EXPECT_EQ(BuildRequest(*source, {}, At(TextScalar("7"))).body, R"({"after":"7"})");
}

TEST(Request, TheFieldListHoldsWhatPagingAndIdentityNeed) {
  const auto source = SourceFrom(
      "version: /rev, fields: {to: fields}, pagination: {style: keyset, key: /created/at, to: "
      "after}");
  EXPECT_THAT(UpstreamFields(*source, {{"owner.login", {"owner", "login"}}}),
              ElementsAre("created", "id", "owner", "rev"));
  EXPECT_THAT(UpstreamFields(*source, {{"a),secret(b", {"a),secret(b"}}}), IsEmpty());
}

TEST(LinkHeader, FindsNextOrSaysThatItCannot) {
  for (const auto& [header, next] : std::vector<std::pair<std::string, std::string>>{
           {R"(</a?x=1,2>; rel="first", </b>;REL=Next)", "/b"},
           {R"(</a>; title="x, </c>; rel=\"next\""; rel="prev next")", "/a"},
           {R"(</a>; rel="prev"; rel="next")", "none"},
           {R"(</a>; rel="next-archive",)", "none"},
           {"", "none"},
           {R"(/a; rel="next")", "error"},
           {R"(</a>; rel="next)", "error"},
           {R"(</a> rel="next")", "error"},
           {R"(</a>; rel=prev </b>; rel=next)", "error"},
           {R"(</a>; rel=next, </b>; rel=next)", "error"}}) {
    const auto found = NextLink(header);
    EXPECT_EQ(found.ok() ? found->value_or("none") : "error", next) << header;
  }
}

TEST(Reply, WaitsFollowRetryAfterOrTheResetTime) {
  const absl::Time now = absl::FromUnixSeconds(1'700'000'000);
  const auto wait = [now](const char* name, const char* value, bool throttled = true) {
    return RequestedWait(Reply({}, {.status = 429, .headers = {{name, value}}}), throttled, now);
  };
  EXPECT_EQ(wait("retry-after", "1.5"), absl::Milliseconds(1500));
  EXPECT_EQ(wait("Retry-After", "Tue, 14 Nov 2023 22:13:50 GMT"), absl::Seconds(30));
  EXPECT_EQ(wait("X-RateLimit-Reset", "1700000060"), absl::Seconds(60));
  EXPECT_EQ(wait("X-RateLimit-Reset", "1700000060", false), std::nullopt);
  EXPECT_EQ(wait("Retry-After", "nan"), std::nullopt);
}

}  // namespace
}  // namespace pagewarden::source
