#include "base/text.h"

#include <gtest/gtest.h>

namespace gauger {
namespace {

TEST(Text, SplitKeepsEmptyParts) { EXPECT_EQ(join(split(",a,,b", ','), "|"), "|a||b"); }

TEST(Text, ANumberIsTheWholeTextAndFinite) {
  EXPECT_EQ(parse_number<int>("42"), 42);
  for (const auto* bad : {"", "4x", " 4", "nan", "inf", "1e999"})
    EXPECT_EQ(parse_number<double>(bad), std::nullopt) << bad;
}

TEST(Text, BytesThatAreNotUtf8AreReplaced) {
  EXPECT_EQ(valid_utf8("træning 訓練 🙂"), "træning 訓練 🙂");
  EXPECT_EQ(valid_utf8("a\xFFz"), "a\uFFFDz");
  EXPECT_EQ(valid_utf8("cut\xE8\xA8"), "cut\uFFFD\uFFFD");
  EXPECT_EQ(valid_utf8("\xC0\x80"), "\uFFFD\uFFFD") << "overlong";
  EXPECT_EQ(valid_utf8("\xED\xA0\x80"), "\uFFFD\uFFFD\uFFFD") << "surrogate";
}

TEST(Text, IsNotCutWithinACharacter) {
  EXPECT_EQ(first_bytes("a訓b", 3), "a");
  EXPECT_EQ(first_bytes("a訓b", 4), "a訓");
  EXPECT_EQ(first_bytes("a訓b", 9), "a訓b");
  EXPECT_EQ(first_bytes("訓", 2), "");
}

TEST(Text, NothingPrintableSteersATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\n\xC2\x9B"), "a\\x1b[2J\\x0a\\x9b");
  EXPECT_EQ(printable(std::string{'\xE2', '\x80', '\xAE'}), "\\u202e");
}

TEST(Text, AQuoteIsShort) { EXPECT_EQ(quote(std::string(1000, 'x')).size(), 85U); }

TEST(Text, CountsAreGroupedAndAgree) {
  EXPECT_EQ(count_of(1, "row"), "1 row");
  EXPECT_EQ(count_of(1234567, "row"), "1,234,567 rows");
  EXPECT_EQ(count_of(-123456, "row"), "-123,456 rows");
}

}  // namespace
}  // namespace gauger
