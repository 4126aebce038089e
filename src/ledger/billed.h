#pragma once

#include <map>

#include "ledger/scan.h"

// What closed months were billed. All are called within a transaction.
namespace gauger::ledger {

struct Closing {
  // `2026-01`.
  std::string month;
  Interval time;
  std::string currency;
  bool had_prices = false;
};

// Oldest first.
std::vector<Closing> closings_of(Database& database);

// A line of a bill: an item, and its price an hour.
using TakeLine = std::function<void(const Item&, std::optional<Money>)>;

// Every line is stored in both: with all of its labels, and summed by those that many runs have in common.
enum class Detail { kWhole, kRolledUp };
std::vector<Field> fields_at(Detail detail);
// The least that has these fields, the calendar's aside.
Detail detail_for(std::span<const Field> fields);

struct LineRange {
  Seconds for_month = 0;
  // The closings that start within it.
  Interval billed_in;
  Detail detail = Detail::kWhole;
  // Lines that end before it, or start after it, are left out.
  Interval time{0, kEndOfTime};
};

void read_lines(Database& database, const LineRange& range, std::span<const Field> fields, const TakeLine& take);
void write_line(Database& database, Seconds for_month, Seconds billed_in, Detail detail, const Item& item,
                std::optional<Money> per_hour);

// Adds up the lines that have the same labels and price.
class LineSums {
 public:
  explicit LineSums(Detail detail) : fields_(fields_at(detail)) {}

  void add(const Item& item, std::optional<Money> per_hour);
  // Gives those that do not come to nothing.
  void for_each(const TakeLine& take) const;

 private:
  using Key = std::tuple<SpanKind, std::optional<Money>, std::vector<std::string>>;
  struct Sum {
    Interval time;
    Amounts amounts;
    std::string source;
  };

  std::vector<Field> fields_;
  std::map<Key, Sum> sums_;
};

}  // namespace gauger::ledger
