#include "service/base/text.h"

#include "service/base/listing.h"
#include "service/base/url.h"
#include "tests/support/values.h"

namespace pagewarden {
namespace {

TEST(Text, PrintableSpellsOutControlsAndBadBytes) {
  EXPECT_EQ(Printable("é\x1b[2J\n\xff\xc2\x9b"), R"(é\x1b[2J\x0a\xff\xc2\x9b)");
  EXPECT_EQ(Printable("ééé", 3), "éé...");
}

TEST(Text, NumbersAreGroupedAndCounted) {
  EXPECT_EQ(Counted(1, "page"), "1 page");
  EXPECT_EQ(Counted(1234567, "page"), "1,234,567 pages");
  EXPECT_EQ(Grouped(-123), "-123");
}

TEST(Url, ResolvesWithoutChangingTheQuery) {
  const std::string base = "HTTPS://API.test:443/v1/items?a=1";
  EXPECT_EQ(Url::Parse("?page[after]=a%2Fb+c#x", base)->Text(),
            "https://api.test/v1/items?page[after]=a%2Fb+c");
  EXPECT_EQ(Url::Parse("../v2/x", base)->Text(), "https://api.test/v2/x");
  EXPECT_EQ(Url::Parse("//other.test:8443/", base)->origin, "https://other.test:8443");
  EXPECT_TRUE(Url::Parse("https://api.test@other.test/", base)->has_user_info);
  EXPECT_FALSE(Url::Parse("/a\r\nHost: x", base));
}

TEST(Listing, ATokenFitsOnlyItsOwnListing) {
  EXPECT_EQ(Must(ReadPageIndex("a", PageToken("a", "100"))), 100);
  EXPECT_THAT(MessageOf(ReadPageIndex("b", PageToken("a", "100")).status()),
              HasSubstr("page_token"));
  EXPECT_FALSE(ReadPageIndex("a", "100").ok());
  EXPECT_EQ(Must(ListingSize(5000)), 1000);
  EXPECT_FALSE(ListingSize(-1).ok());
}

}  // namespace
}  // namespace pagewarden
