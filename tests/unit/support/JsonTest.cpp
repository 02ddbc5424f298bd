#include "tac/support/Json.h"

#include "TestSupport.h"

namespace tac::test {
namespace {

using testing::HasSubstr;

TEST(Json, AcceptsCommentsAndAnyLetterCase) {
  Json json = valueOf(parseJson("{\r\n// why\r\n\"Launch\": 4 /* us */}"));
  JsonReader reader(json);
  reader.root().allowOnly({"launch"});
  EXPECT_EQ(reader.root()["launch"].price(), 4);
  EXPECT_EQ(messageOf(reader.takeError()), "");
}

TEST(Json, RefusesRepeatedKeysAndDeepNesting) {
  EXPECT_THAT(messageOf(parseJson(R"({"a": 1, "A": 2})")), HasSubstr("twice"));
  EXPECT_THAT(messageOf(parseJson(std::string(100, '['))), HasSubstr("deep"));
  EXPECT_THAT(messageOf(parseJson("{\n\"a\": }")), HasSubstr("line 2"));
}

TEST(Json, FaultsGiveTheirPath) {
  Json json = valueOf(parseJson(R"({"a": [{"b": -1, "lanch": 1}]})"));
  JsonReader reader(json);
  JsonValue item = reader.root()["a"].items()[0];
  item["b"].price();
  EXPECT_THAT(messageOf(reader.takeError()), HasSubstr("a[0].b: expected"));
  item.allowOnly({"b", "launch"});
  EXPECT_EQ(messageOf(reader.takeError()),
            "a[0].lanch: unknown key; did you mean 'launch'?");
  item["c"].text();
  EXPECT_EQ(messageOf(reader.takeError()),
            "a[0].c: missing; expected a string");
}

} // namespace
} // namespace tac::test
