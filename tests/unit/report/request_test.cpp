#include "report/request.h"

#include <gmock/gmock.h>

#include "support/errors.h"

namespace gauger::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Seconds kNow = 1'800'000'000;

ledger::Query query_of(const Parameters& parameters) {
  return read_request(Subject::kReport, parameters, settings::Zone("UTC"), kNow).query;
}

TEST(Request, ByDefaultIsAllOfTheBooksByUser) {
  const auto query = query_of({});
  EXPECT_FALSE(query.from || query.to);
  EXPECT_THAT(query.by, ElementsAre(Field::kUser));
}

TEST(Request, AMonthIsTheZonesOwn) {
  const auto march = query_of({{"month", "2026-03"}, {"timezone", "Europe/Oslo"}});
  EXPECT_EQ(march.from, 1'772'319'600);
  EXPECT_EQ(*march.to - *march.from, 31 * kDay - kHour);
}

TEST(Request, LastEndsNowOrAtTo) {
  EXPECT_EQ(query_of({{"last", "7d"}}).from, kNow - 7 * kDay);
  EXPECT_EQ(query_of({{"last", "7d"}}).to, kNow);
  EXPECT_EQ(query_of({{"last", "90"}, {"to", "1000"}}).from, 910);
  EXPECT_EQ(query_of({{"last", "5000w"}}).from, 0);
}

TEST(Request, GathersFieldsAndConditions) {
  const auto query = query_of({{"by", "Account, day"}, {"by", "day"}, {"where", "user=a=b,c"}, {"where", "user="}});
  EXPECT_THAT(query.by, ElementsAre(Field::kAccount, Field::kDate));
  ASSERT_EQ(query.where.size(), 1);
  EXPECT_THAT(query.where[0].values, ElementsAre("a=b,c", ""));
}

TEST(Request, EachMistakeIsNamed) {
  const std::vector<std::pair<Parameters, std::string>> cases{
      {{{"form", "1"}}, "unknown parameter 'form'"},
      {{{"by", "colour"}}, "unknown field 'colour'; there are cluster, user"},
      {{{"where", "user"}}, "is not a condition"},
      {{{"where", "day=2026-1-10"}}, "is not a day; write it like 2026-01-31"},
      {{{"where", "month=January"}}, "is not a month"},
      {{{"from", "1"}, {"from", "2"}}, "from is given twice"},
      {{{"from", "2"}, {"to", "1"}}, "before it begins"},
      {{{"from", "2"}, {"last", "1"}}, "give one"},
      {{{"month", "2026-01"}, {"last", "1"}}, "month is a whole window"},
      {{{"month", "2026-13"}}, "is not a month"},
      {{{"month", "26-01"}}, "is not a month"},
      {{{"format", "xml"}}, "unknown format"},
      {Parameters(1001, {"where", "user=a"}), "1,000 conditions at most"}};
  for (const auto& one : cases) EXPECT_THAT(test::error_of([&] { query_of(one.first); }), HasSubstr(one.second));
}

}  // namespace
}  // namespace gauger::report
