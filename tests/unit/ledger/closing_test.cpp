#include "ledger/closing.h"

#include "unit/ledger/history.h"
#include "wire/report_json.h"

namespace gauger::test {
namespace {

class AnyClosing : public ::testing::TestWithParam<unsigned> {
 protected:
  // Two "months" of a day each, from the history's first midnight in Oslo.
  Interval day(int number) const {
    const cctz::civil_day first(zone.local(kStart));
    return {zone.start_of(first + number), zone.start_of(first + number + 1)};
  }

  void close(int number) {
    ASSERT_TRUE(ledger::close_month(history.books.ledger, {std::to_string(number), day(number)}, zone, prices, 0));
  }

  Report report(Interval time, std::vector<Field> by) {
    return history.books.report(
        {.from = time.from, .to = time.to, .by = std::move(by), .zone = zone, .prices = prices});
  }

  // All that a reader sees, but for the mark of being closed.
  std::string bill(Interval time, std::vector<Field> by) {
    Report shown = report(time, std::move(by));
    shown.closed_months.clear();
    return wire::report_json(shown, zone);
  }

  History history{GetParam()};
  settings::Zone zone{"Europe/Oslo"};
  PriceList prices{"EUR", {{.per_hour = 2 * kMoneyUnit}, {.from = kStart + 30 * kHour, .per_hour = 3'333'333}}};
};

TEST_P(AnyClosing, ChangesNoReportOfWholeDays) {
  const std::vector<std::vector<Field>> groupings{
      {Field::kUser}, {Field::kRun}, {Field::kDate, Field::kAccount}, {Field::kNode, Field::kDevice, Field::kState}};
  const auto bills = [&] {
    std::vector<std::string> all;
    for (const Interval time : {day(1), spanning(day(0), day(2))}) {
      for (const auto& by : groupings) all.push_back(bill(time, by));
    }
    return all;
  };
  const auto before = bills();
  ASSERT_GT(report(day(1), {}).total.amounts.used, 0);
  close(1);
  EXPECT_EQ(bills(), before);
  EXPECT_THAT(report(day(1), {}).closed_months, ::testing::ElementsAre("1"));
}

TEST_P(AnyClosing, KeepsAllocatedExactAndAdjacentWindowsAddingUp) {
  const Seconds cut = history.between(day(1).from, day(1).to);
  const Bill open = report({day(1).from, cut}, {}).total;
  close(1);
  Bill sum = report({day(1).from, cut}, {}).total;
  EXPECT_EQ(sum.amounts.allocated, open.amounts.allocated);
  EXPECT_EQ(sum.charge, open.charge);
  sum += report({cut, day(1).to}, {}).total;
  EXPECT_EQ(sum, report(day(1), {}).total);
}

TEST_P(AnyClosing, BillsEveryChangeOnceAndLater) {
  History twin(GetParam());
  close(0);
  const std::string first = bill(day(0), {Field::kRun});
  const auto change = [&](const std::string& job, Money per_hour) {
    for (History* one : {&history, &twin}) one->books.import({job_claim(job, "late", {0, 2 * kDay}, 3 * kWhole, "n9")});
    prices.prices.front().per_hour = per_hour;
  };
  change("9001", 2'500'000);
  const std::string second = bill(day(1), {Field::kUser});
  close(1);
  change("9002", 1'250'000);
  EXPECT_EQ(bill(day(0), {Field::kRun}), first);
  EXPECT_EQ(bill(day(1), {Field::kUser}), second);

  for (const Field field : {Field::kUser, Field::kJob}) {
    std::map<std::string, Bill> billed;
    std::map<std::string, Bill> owed;
    const auto add = [](std::map<std::string, Bill>& sums, ReportRow row) {
      row.bill.amounts.peak_memory_bytes.reset();
      sums[row.labels.front()] += row.bill;
    };
    for (int number = 0; number < 3; ++number) {
      const Report one = report(day(number), {field});
      EXPECT_EQ(one.adjustments.empty(), number == 0);
      for (const ReportRow& row : one.rows) add(billed, row);
      for (const Adjustment& adjustment : one.adjustments) add(billed, adjustment.row);
    }
    const Query never_closed{.from = day(0).from, .to = day(2).to, .by = {field}, .prices = prices};
    for (const ReportRow& row : twin.books.report(never_closed).rows) add(owed, row);
    EXPECT_EQ(billed, owed);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, AnyClosing, ::testing::Values(1U, 2U));

}  // namespace
}  // namespace gauger::test
