#include <fmt/core.h>

#include <cstdlib>
#include <ctime>

#include "unit/ledger/history.h"

namespace gauger::test {
namespace {

using Sums = std::map<std::vector<std::string>, DeviceTime>;

constexpr std::array kZones{"UTC", "Europe/Oslo", "Asia/Kathmandu", "America/St_Johns"};
constexpr std::array kFields{Field::kUser, Field::kAccount, Field::kPartition, Field::kJob,
                             Field::kNode, Field::kDate,    Field::kWeek,      Field::kMonth};

// The oracle's calendar is the C library's, and not the ledger's.
std::string label_of(const Truth& truth, Field field, Seconds time) {
  if (field < Field::kDate) return truth.labels.contains(field) ? truth.labels.at(field) : "";
  const std::time_t moment = time;
  std::tm local{};
  ::localtime_r(&moment, &local);
  std::array<char, 16> text{};
  std::strftime(text.data(), text.size(),
                field == Field::kDate   ? "%F"
                : field == Field::kWeek ? "%G-W%V"
                                        : "%Y-%m",
                &local);
  return text.data();
}

// A quarter-hour at a time, as no zone's midnight falls within one.
Sums sums_of(const std::vector<Truth>& truths, const Query& query) {
  ::setenv("TZ", query.zone.name().c_str(), 1);
  ::tzset();
  Sums sums;
  for (const Truth& truth : truths) {
    const Interval time = truth.time.within({*query.from, *query.to});
    for (Seconds from = time.from, to = 0; from < time.to && truth.share > 0; from = to) {
      to = std::min(from / 900 * 900 + 900, time.to);
      const auto is_met = [&](const ledger::Filter& filter) {
        return std::ranges::count(filter.values, label_of(truth, filter.field, from)) > 0;
      };
      if (!std::ranges::all_of(query.where, is_met)) continue;
      std::vector<std::string> labels(query.by.size());
      std::ranges::transform(query.by, labels.begin(), [&](Field field) { return label_of(truth, field, from); });
      sums[labels] += truth.share * (to - from);
    }
  }
  return sums;
}

DeviceTime total_of(const std::vector<Truth>& truths, const Query& query) {
  return sums_of(truths, {.from = query.from, .to = query.to})[{}];
}

// By labels, without the peaks, which do not add up.
std::map<std::vector<std::string>, Amounts> amounts_of(std::initializer_list<Report> reports, std::size_t fields) {
  std::map<std::vector<std::string>, Amounts> sums;
  for (const Report& report : reports) {
    for (ReportRow row : report.rows) {
      row.labels.resize(fields);
      row.bill.amounts.peak_memory_bytes.reset();
      sums[row.labels] += row.bill.amounts;
    }
  }
  return sums;
}

void expect_balanced(const Amounts& amounts) {
  for (const auto& column : kAmountColumns) EXPECT_GE(amounts.*column.member, 0) << column.name;
  EXPECT_GE(amounts.unmeasured(), 0);
  EXPECT_LE(amounts.estimated, amounts.used);
  EXPECT_LE(amounts.metered, amounts.allocated);
}

class AnyHistory : public ::testing::TestWithParam<unsigned> {
 protected:
  Seconds any_time(Seconds least, Seconds most) {
    const Seconds time = history.between(least, most);
    return std::max(least, round_down(time, std::array{Seconds{1}, Seconds{1}, kHour, kDay}.at(history.between(0, 3))));
  }

  Query any_query() {
    Query query{.from = any_time(History::kTime.from - kDay, History::kTime.to - kHour)};
    query.to = any_time(*query.from, History::kTime.to + kDay);
    query.zone = settings::Zone(kZones.at(history.between(0, kZones.size() - 1)));
    for (Seconds count = history.between(1, 3); count > 0; --count) {
      query.by.push_back(kFields.at(history.between(0, kFields.size() - 1)));
    }
    if (history.one_in(4)) query.where.push_back({Field::kUser, {"ada", "cy"}});
    if (history.one_in(8)) query.where.push_back({Field::kDate, {"2026-03-29"}});
    query.prices.prices = {{.partition = "batch", .from = any_time(kStart, kStart + 2 * kDay), .per_hour = 1'234'567}};
    return query;
  }

  void expect_the_truth(const Query& query, const Report& report) {
    Sums allocated;
    Bill sum;
    for (const ReportRow& row : report.rows) {
      if (row.bill.amounts.allocated > 0) allocated[row.labels] = row.bill.amounts.allocated;
      expect_balanced(row.bill.amounts);
      sum += row.bill;
    }
    EXPECT_EQ(allocated, sums_of(history.holdings, query));
    EXPECT_EQ(sum, report.total);

    Query priced = query;
    priced.from = std::max(*query.from, query.prices.prices[0].from);
    priced.by = {};
    priced.where.push_back({Field::kPartition, {"batch"}});
    EXPECT_EQ(report.total.charge, sums_of(history.holdings, priced)[{}] * query.prices.prices[0].per_hour);

    const Fleet& fleet = report.fleet;
    EXPECT_EQ(fleet.capacity.amounts.allocated, total_of(history.capacity, query));
    EXPECT_EQ(fleet.down, total_of(history.down, query));
    EXPECT_EQ(fleet.allocated + fleet.unwatched, total_of(history.holdings, query));
    EXPECT_GE(fleet.free(), 0);
    EXPECT_LE(report.total.amounts.measured(), fleet.allocated);
  }

  void expect_halves_to_add_up(const Query& query, const Report& whole) {
    Query first = query;
    Query second = query;
    first.to = second.from = any_time(*query.from, *query.to);
    const Report one = history.books.report(first);
    const Report other = history.books.report(second);
    EXPECT_EQ(amounts_of({one, other}, query.by.size()), amounts_of({whole}, query.by.size()));
    EXPECT_EQ(one.total.charge + other.total.charge, whole.total.charge);
    EXPECT_EQ(one.fleet.free() + other.fleet.free(), whole.fleet.free());
    EXPECT_EQ(one.fleet.capacity.amounts.energy_millijoules + other.fleet.capacity.amounts.energy_millijoules,
              whole.fleet.capacity.amounts.energy_millijoules);
  }

  // No day's roll-up knows a device, so grouping by it too reads the spans.
  void expect_roll_ups_to_agree(Query query, const Report& report) {
    const std::size_t fields = query.by.size();
    query.by.push_back(Field::kDevice);
    const Report from_spans = history.books.report(query);
    EXPECT_EQ(amounts_of({from_spans}, fields), amounts_of({report}, fields));
    EXPECT_EQ(from_spans.fleet.capacity.amounts, report.fleet.capacity.amounts);
  }

  History history{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Seeds, AnyHistory, ::testing::Range(0U, 6U));

TEST_P(AnyHistory, TheBooksBalanceAndMatchWhatHappenedInAnyWindowAndGrouping) {
  for (int round = 0; round < 25 && !HasFailure(); ++round) {
    const Query query = any_query();
    SCOPED_TRACE(::testing::Message() << "round " << round << " in " << query.zone.name());
    const Report report = history.books.report(query);
    expect_the_truth(query, report);
    expect_halves_to_add_up(query, report);
    expect_roll_ups_to_agree(query, report);
  }

  // Use is exact for whole buckets.
  for (int round = 0; round < 5; ++round) {
    Query query{.from = kStart + history.between(0, 40) * kHour, .by = {Field::kUser}};
    query.to = *query.from + history.between(1, 30) * kHour;
    const Sums expected = sums_of(history.busy, query);
    query.where = {{Field::kDevice, {"open"}}};
    Sums busy;
    for (const ReportRow& row : history.books.report(query).rows) {
      const DeviceTime use = row.bill.amounts.used + row.bill.amounts.burst;
      if (use > 0) busy[row.labels] = use;
    }
    EXPECT_EQ(busy, expected);
  }

  // In the tables themselves, each span is the sum of its buckets.
  for (const auto& column : kAmountColumns) {
    const std::string differs = fmt::format(
        "{0} <> (SELECT SUM({0}) FROM buckets WHERE seconds = bucket_seconds AND span_id = id)", column.name);
    EXPECT_EQ(history.books.rows_in("spans WHERE " + differs), 0) << column.name;
  }
  EXPECT_EQ(history.books.rows_in("buckets WHERE (seconds, span_id) NOT IN (SELECT bucket_seconds, id FROM spans)"), 0);
  EXPECT_GT(history.books.rows_in("buckets WHERE seconds = 3600"), 0);
}

}  // namespace
}  // namespace gauger::test
