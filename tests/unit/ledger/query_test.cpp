#include "unit/ledger/books.h"

namespace gauger::test {
namespace {

using Querying = BooksTest;

TEST_F(Querying, AnEmptyLedgerHasNoWindowUnlessOneIsAskedFor) {
  EXPECT_EQ(report().window, std::nullopt);
  const Report asked = report({.from = 5, .to = 9, .by = {Field::kDate}});
  EXPECT_EQ(asked.window, (Interval{5, 9}));
  EXPECT_TRUE(asked.rows.empty());
}

TEST_F(Querying, FiltersAreOrWithinAFieldAndAndAcrossFieldsAndSpareTheFleet) {
  Claim unnamed = job_claim("4", "", {0, 8});
  unnamed.run.job_alias = "9_1";
  import({job_claim("1", "ada", {0, 1}), job_claim("2", "bob", {0, 2}), job_claim("3", "bob", {0, 4}, kWhole, "n2"),
          unnamed});
  const auto seconds = [&](std::vector<ledger::Filter> where) {
    const Report books = report({.where = std::move(where)});
    EXPECT_EQ(books.fleet.unwatched, held(15));
    return in_device_seconds(books.total.amounts.allocated);
  };
  EXPECT_EQ(seconds({{Field::kUser, {"ada", "bob"}}}), 7);
  EXPECT_EQ(seconds({{Field::kUser, {"ada", "bob"}}, {Field::kNode, {"n1"}}}), 3);
  EXPECT_EQ(seconds({{Field::kUser, {""}}}), 8);
  EXPECT_EQ(seconds({{Field::kJob, {"9_1"}}, {Field::kState, {"completed"}}}), 8);
  EXPECT_EQ(seconds({{Field::kUser, {"' OR 1=1 --"}}}), 0);
}

TEST_F(Querying, AModelFilterTakesAliases) {
  start_job("1", "ada", {{"gpu"}});
  run_for(10);
  import({job_claim("2", "bob", {0, 5})});
  EXPECT_EQ(allocated_by({Field::kUser}, {.where = {{Field::kModel, {"A100"}}}}), (Allocated{{"ada", 10}, {"bob", 5}}));
}

TEST_F(Querying, ACardHasAnArraysTasksAndNoJobWithALongerId) {
  std::vector<Claim> dump;
  for (const char* alias : {"7_0", "7_1", "7+1", "70_1", ""}) {
    dump.push_back(job_claim("7" + std::to_string(dump.size()), "ada", {0, 10}));
    dump.back().run.job_alias = alias;
  }
  import(dump);
  EXPECT_EQ(ledger::card_of(ledger, {.job = "7"}).runs.rows.size(), 3U);
  EXPECT_EQ(ledger::card_of(ledger, {.job = "7_1"}).runs.rows.size(), 1U);
}

TEST_F(Querying, APriceBeginsToTheSecondAndUnpricedTimeIsTold) {
  start_job("1", "ada", {{"gpu"}}, kStart - 3 * kDay);
  run_for(10);
  Claim other_model = job_claim("2", "bob", {-kHour, 0});
  other_model.devices[0].model = "t4";
  import({other_model, job_claim("3", "cy", {-2 * kDay - kHour, -2 * kDay + kHour})});
  const PriceList prices{"EUR",
                         {{.model = "a100", .from = kStart - 2 * kDay, .per_hour = 2 * kMoneyUnit},
                          {.model = "a100", .from = kStart - 1800, .per_hour = 10 * kMoneyUnit}}};
  const Report bill = report({.to = kStart, .by = {Field::kUser}, .prices = prices});
  ASSERT_EQ(bill.rows.size(), 3U);
  EXPECT_EQ(bill.rows[0].bill.cost(), 47.5 * 2 + 0.5 * 10);
  EXPECT_EQ(bill.rows[1].bill.cost(), 2);
  EXPECT_EQ(bill.rows[2].bill.cost(), std::nullopt);
  EXPECT_EQ(bill.total.unpriced(), held(26 * kHour));
  EXPECT_EQ(bill.currency, "EUR");
}

TEST_F(Querying, DaysAndWeeksAreTheZonesOwn) {
  import({job_claim("1", "ada", {-kHour, 3 * kDay})});
  const settings::Zone oslo("Europe/Oslo");
  EXPECT_EQ(allocated_by({Field::kDate}, {.to = kStart + 2 * kDay, .zone = oslo}),
            (Allocated{{"2026-03-28", 24 * kHour}, {"2026-03-29", 23 * kHour}, {"2026-03-30", 2 * kHour}}));

  const Seconds new_year = settings::Zone("UTC").parse("2027-01-01") - kStart;
  import({job_claim("2", "bob", {new_year - 1, new_year + 3 * kDay + 2})});
  EXPECT_EQ(allocated_by({Field::kWeek, Field::kMonth}, {.from = kStart + 9 * kDay}),
            (Allocated{{"2026-W53 2026-12", 1}, {"2026-W53 2027-01", 3 * kDay}, {"2027-W01 2027-01", 2}}));
}

TEST_F(Querying, RowsComeInTheCalendarsOrderAndThenLargestFirst) {
  import({job_claim("1", "ada", {kDay - 1, kDay + 9}), job_claim("2", "bob", {kDay - 5, kDay + 2})});
  std::vector<std::string> users;
  for (const ReportRow& row : report({.by = {Field::kUser, Field::kDate}}).rows) users.push_back(row.labels[0]);
  EXPECT_THAT(users, ::testing::ElementsAre("bob", "ada", "ada", "bob"));
  EXPECT_THAT(error_of([&] { report({.by = {Field::kUser, Field::kDate}, .most_rows = 3}); }),
              HasSubstr("more than 3 rows"));
}

TEST_F(Querying, APeakIsToldOnlyWhereAllOfTheWindowHasOne) {
  start_process("gpu", {.pid = 1, .memory_bytes = 900}, {{.user = "ada"}});
  run_for(kDay);
  device("gpu").processes->front().memory_bytes = 1;
  run_for(10);
  EXPECT_EQ(report({.by = {Field::kUser}}).total.amounts.peak_memory_bytes, std::nullopt);
  EXPECT_EQ(report({.by = {Field::kRun}}).total.amounts.peak_memory_bytes, 900);
}

TEST_F(Querying, SumsPast64BitsStayExact) {
  const Interval time{0, kEndOfTime - kStart};
  import({job_claim("1", "ada", time, 100'000 * kWhole)});
  EXPECT_EQ(total().allocated, held(time.length()) * 100'000);
}

}  // namespace
}  // namespace gauger::test
