#include <gmock/gmock.h>

#include "imports/numbers.h"
#include "imports/stamp.h"
#include "support/errors.h"

namespace gauger::imports {
namespace {

using ::testing::HasSubstr;

std::optional<Seconds> in_utc(std::string_view text, std::string_view given = "") {
  DateOrder order(given);
  const auto stamp = parse_stamp(text, order);
  if (!stamp) return std::nullopt;
  return (stamp->wall - cctz::civil_second()) - stamp->offset.value_or(0);
}

TEST(Stamp, ReadsEachSpellingOfOneTime) {
  for (const char* text :
       {"2026-01-31T14:05:00", "2026-01-31 14:05", "2026-01-31t14:05:00.999999999z", "2026-01-31T15:05:00+01:00",
        "2026-01-31 08:35:00,5 -0530", "2026-01-31 14:05:00 +0000 UTC", "2026-01-31 16:05 GMT+2", "2026/1/31 14:05:00",
        "31.01.2026 14:05", "1/31/26 2:05 PM", "31/01/2026, 2:05:00\u202fpm", "31-Jan-26 14:05", "2026-JAN-31 14:05",
        "Sat Jan 31 14:05:00 UTC 2026", "January 31st, 2026 at 2:05 PM", "20260131T140500Z", "20260131140500",
        "202601311405"}) {
    EXPECT_EQ(in_utc(text), 1'769'868'300) << text;
  }
  EXPECT_EQ(in_utc("2026-01-31 12:00 AM"), in_utc("2026-01-31"));
  EXPECT_EQ(in_utc("2026-01-31 12:00 PM"), in_utc("2026-01-31 12:00"));
  EXPECT_EQ(in_utc("2026-01-31 24:00"), in_utc("2026-02-01"));
}

TEST(Stamp, RefusesWhatIsNoTime) {
  for (const char* text :
       {"2026-02-30", "2026-13-01", "2026-01-31 25:00", "2026-01-31 14:60", "2026-01-31 14:05 CET", "2026-01-31T14",
        "2026-01-31T14:0", "14:05:00", "31 Jan", "2026-01-31 24:01", "2026-02-29 24:00", "13/13/2026",
        "2026-01-31 13:00 PM", "2026-01-31 14:05+", "2026-01-31 14:05 14:06", "99999999999999999999999-01-01", "1.5"}) {
    EXPECT_EQ(in_utc(text), std::nullopt) << text;
  }
}

TEST(Stamp, FollowsTheOrderThatIsGiven) {
  EXPECT_EQ(in_utc("01/02/03", "dmy"), in_utc("2003-02-01"));
  EXPECT_EQ(in_utc("01/02/03", "MDY"), in_utc("2003-01-02"));
  EXPECT_EQ(in_utc("01/02/03", "ymd"), in_utc("2001-02-03"));
  EXPECT_EQ(in_utc("26-Jan-15", "ymd"), in_utc("2026-01-15"));
  EXPECT_EQ(in_utc("31/01/2026", "mdy"), std::nullopt);
  EXPECT_THROW(DateOrder("ydm"), UsageError);
}

TEST(Stamp, TrustsOnlyDatesThatHaveOneReading) {
  const auto is_trusted = [](std::initializer_list<const char*> dates) {
    DateOrder order;
    for (const char* date : dates) EXPECT_TRUE(parse_stamp(date, order)) << date;
    return order.is_trusted();
  };
  for (const char* date : {"01/02/2026", "26/01/15", "26-01-31", "15.01.26"}) EXPECT_FALSE(is_trusted({date})) << date;
  for (const char* date : {"02/02/2026", "1/31/26", "31/1/2026", "01.02.2026"}) EXPECT_TRUE(is_trusted({date})) << date;
  EXPECT_TRUE(is_trusted({"13/02/2026", "01/02/2026"}));
  EXPECT_FALSE(is_trusted({"01/02/2026", "13/02/2026"}));
  EXPECT_FALSE(is_trusted({"01.02.2026", "01.13.2026"}));
}

TEST(Numbers, ReadsEachSpellingThatHasOneMeaning) {
  for (const char* text :
       {"1234.5", "+1234.5", "1234,5", "1,234.50", "1.234,5", "1 234,5", "1\u00a0234.5", "1'234.5", "1.2345E3"}) {
    EXPECT_EQ(Numbers().parse(text), 1234.5) << text;
  }
  EXPECT_EQ(Numbers().parse("1,234,567"), 1'234'567);
  EXPECT_EQ(Numbers().parse("0,125"), 0.125);
  EXPECT_EQ(Numbers().parse("1.125"), 1.125);
  for (const char* text : {"", "two", "1,2,3", "1 2", "0x10", "inf", "1.2,3"}) {
    EXPECT_EQ(Numbers().parse(text), std::nullopt) << text;
  }
}

TEST(Numbers, RefusesToGuessAtAThousandsMark) {
  Numbers numbers;
  EXPECT_THAT(test::error_of([&] { numbers.parse("1,234"); }), HasSubstr("'1,234' may be 1234 or 1.234"));
  numbers.parse("2.951");
  EXPECT_THAT(test::error_of([&] { numbers.parse("0,5"); }), HasSubstr("the point in '2.951' may mark thousands"));
}

TEST(Numbers, ReadsDurations) {
  Numbers numbers;
  for (const char* text : {"93784", "93783.6", "1-02:03:04", "26:03:04", "1 day, 2:03:04", "1 days 02:03:04.1",
                           "26h3m4s", "1 day, 2 Hours 3 min 4 secs", "P1DT2H3M4S", "PT93784S"}) {
    EXPECT_EQ(numbers.duration(text, Numbers::TwoParts::kAmbiguous), 93'784) << text;
  }
  EXPECT_EQ(numbers.duration("05:06.252", Numbers::TwoParts::kMinutesAndSeconds), 306);
  for (const char* text :
       {"05:06", "-1", "1:2:3:4", "00:61:00", "-00:01:00", "1e30", "soon", "P1M", "PT", "2 months", "1,5 h", "1h 30"}) {
    EXPECT_THROW(numbers.duration(text, Numbers::TwoParts::kAmbiguous), Error) << text;
  }
}

}  // namespace
}  // namespace gauger::imports
