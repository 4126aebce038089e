#include "ledger/closing.h"

#include "base/error.h"
#include "ledger/tally.h"

namespace gauger::ledger {
namespace {

void scan_priced(Database& database, Interval time, std::vector<Field> fields, const settings::Zone& zone,
                 const PriceList& prices, const TakeLine& take) {
  const Query query{.by = std::move(fields), .prices = prices};
  Tally pricing(query);
  const Periods periods(time, pricing.fields(), zone, prices);
  const Scan scan{periods, pricing.fields(), "",
                  [&](const Item& item) { take(item, is_holding(item.kind) ? pricing.price_of(item) : std::nullopt); }};
  scan_spans(database, scan);
  scan_claims(database, scan);
}

void scan_both_sides(Database& database, const Closing& month, std::span<const Field> fields,
                     const settings::Zone& zone, const PriceList& prices, const TakeLine& take) {
  // A reader without the prices, or with another currency's, can tell only how the hours differ.
  const bool compares_cost =
      !prices.prices.empty() && (!month.had_prices || may_be_equal(month.currency, prices.currency));
  const TakeLine take_holding = [&](const Item& item, std::optional<Money> per_hour) {
    if (is_holding(item.kind)) take(item, compares_cost ? per_hour : std::nullopt);
  };
  scan_priced(database, month.time, {fields.begin(), fields.end()}, zone, prices, take_holding);
  read_lines(database, {month.time.from, {0, kEndOfTime}, detail_for(fields)}, fields,
             [&](Item item, std::optional<Money> per_hour) {
               item.amounts = Amounts{} -= item.amounts;
               take_holding(item, per_hour);
             });
}

// Writes the lines that `scan` gives, and their sums.
void write_bill(Database& database, const Closing& for_month, const Closing& billed_in,
                const std::function<void(const TakeLine&)>& scan) {
  LineSums sums(Detail::kRolledUp);
  scan([&](const Item& item, std::optional<Money> per_hour) {
    write_line(database, for_month.time.from, billed_in.time.from, Detail::kWhole, item, per_hour);
    sums.add(item, per_hour);
  });
  sums.for_each([&](const Item& item, std::optional<Money> per_hour) {
    write_line(database, for_month.time.from, billed_in.time.from, Detail::kRolledUp, item, per_hour);
  });
}

bool is_whole_months(Interval time, const settings::Zone& zone) {
  const auto starts_one = [&](Seconds edge) { return zone.start_of(cctz::civil_month(zone.local(edge))) == edge; };
  return starts_one(time.from) && starts_one(time.to);
}

std::string in_another_zone(const Closing& month, const settings::Zone& zone) {
  return month.month + " was closed from " + zone.format(month.time.from) + " to " + zone.format(month.time.to) +
         ", in another time zone; give that one with --timezone";
}

// A mistyped year would otherwise have to be followed by every month since.
void check_within_books(Database& database, const Closing& month, const settings::Zone& zone) {
  const auto books = extent_of(database);
  if (books && books->from < month.time.to) return;
  throw Error("there is nothing to close in " + month.month + ", as " +
              (books ? "the books begin at " + zone.format(books->from) : "the ledger is empty"));
}

void check_place(const Closing& month, const std::vector<Closing>& closed, const settings::Zone& zone) {
  for (const Closing& other : closed) {
    const Seconds start = other.time.from;
    if (other.month == month.month || !other.time.within(month.time).empty() ||
        zone.start_of(cctz::civil_day(zone.local(start))) != start) {
      throw UsageError(in_another_zone(other, zone));
    }
    if (other.had_prices && !month.had_prices) {
      throw Error(other.month + " was closed with prices, and none are set now; name their file with --config");
    }
  }
  if (!closed.empty() && month.time.from > closed.back().time.to) {
    throw Error("the books are closed up to " + zone.format(closed.back().time.to) + ", the end of " +
                closed.back().month + "; close the month that begins then first");
  }
}

}  // namespace

void check_zone_of_months(Interval window, const std::vector<Closing>& closings, const settings::Zone& zone) {
  if (closings.empty() || !is_whole_months(window, zone)) return;
  // No two zones are further apart.
  const auto nearly = [](Seconds one, Seconds other) { return one != other && std::abs(one - other) < 2 * kDay; };
  for (const Closing& month : closings) {
    for (const Seconds edge : {month.time.from, month.time.to}) {
      if (nearly(edge, window.from) || nearly(edge, window.to)) throw UsageError(in_another_zone(month, zone));
    }
  }
}

void scan_differences(Database& database, const Closing& month, std::span<const Field> fields,
                      const settings::Zone& zone, const PriceList& prices, const TakeLine& take) {
  // The roll-ups are quick, and a change that they do not show, such as a job's final state, changes nobody's bill.
  LineSums sums(Detail::kRolledUp);
  scan_both_sides(database, month, fields_at(Detail::kRolledUp), zone, prices,
                  [&](const Item& item, std::optional<Money> per_hour) { sums.add(item, per_hour); });
  bool differs = false;
  sums.for_each([&](const Item&, std::optional<Money>) { differs = true; });
  if (!differs) return;
  if (detail_for(fields) == Detail::kRolledUp) {
    sums.for_each(take);
  } else {
    scan_both_sides(database, month, fields, zone, prices, take);
  }
}

bool close_month(Ledger& ledger, Closing month, const settings::Zone& zone, const PriceList& prices, Seconds now) {
  Database& database = ledger.database();
  Transaction transaction(database, Database::Access::kWrite);
  const auto closed = closings_of(database);
  if (std::ranges::count(closed, month.time, &Closing::time) > 0) return false;
  month.currency = prices.currency;
  month.had_prices = !prices.prices.empty();
  check_place(month, closed, zone);
  if (closed.empty()) check_within_books(database, month, zone);

  // Cut at each midnight, so that a report by day stays as it was.
  auto daily = fields_at(Detail::kWhole);
  daily.push_back(Field::kDate);
  write_bill(database, month, month,
             [&](const TakeLine& take) { scan_priced(database, month.time, daily, zone, prices, take); });
  if (!closed.empty() && closed.back().time.to == month.time.from) {
    for (const Closing& earlier : closed) {
      LineSums differences(Detail::kWhole);
      scan_differences(database, earlier, fields_at(Detail::kWhole), zone, prices,
                       [&](const Item& item, std::optional<Money> per_hour) { differences.add(item, per_hour); });
      write_bill(database, earlier, month, [&](const TakeLine& take) { differences.for_each(take); });
    }
  }
  database.prepare("INSERT INTO closings VALUES (?, ?, ?, ?, ?, ?)")
      .bind(month.time.from, month.time.to, month.month, month.currency, month.had_prices, now)
      .run();
  transaction.commit();
  return true;
}

}  // namespace gauger::ledger
