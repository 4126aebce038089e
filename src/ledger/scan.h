#pragma once

#include <functional>

#include "ledger/periods.h"
#include "ledger/query.h"
#include "model/postings.h"

namespace gauger::ledger {

// Some amounts of the books, all within one period and under one set of labels.
struct Item {
  SpanKind kind = SpanKind::kHeld;
  // Those that the scan was asked for.
  std::array<std::string_view, kFieldNames.size()> labels;
  Interval time;
  Amounts amounts;
  // Not from roll-ups.
  std::string_view source;

  std::string_view& operator[](Field field) { return labels[static_cast<std::size_t>(field)]; }
  std::string_view operator[](Field field) const { return labels[static_cast<std::size_t>(field)]; }
};

struct Scan {
  const Periods& periods;
  std::vector<Field> fields;
  // If given, what cannot belong to this job, or be a task or part of it, may be left out, and so may the fleet.
  std::string job;
  std::function<void(const Item&)> take;
  // What cannot meet these may be left out, and so may the fleet. What is passed on has still to be tested.
  std::span<const Filter> where;

  bool wants(Field field) const { return std::ranges::count(fields, field) > 0; }
  // Gives the item its time and its calendar labels, and passes it on. `period` is one of `periods`.
  void hand_over(Item& item, const Interval& period, Interval time) const;

  // Those of `fields` that a run has: as columns of `table`, each after a comma, and read from a row.
  std::string run_columns_of(std::string_view table) const;
  void read_run_labels(Statement& row, Item& item) const;

  // The one of `where` that SQL can test and that likely leaves least: on a run's names, a node or a device. Or null.
  const Filter* narrowest() const;
  // A condition that starts with AND on `table`, which has a run's columns, and its values. It is for `job`, or else
  // for `narrowest` if that is on a run's names; nothing otherwise.
  std::string job_condition(std::string_view table) const;
  std::vector<std::string> job_values() const;
};

// What agents recorded: from the days' roll-ups where the fields and periods allow, else from spans and buckets.
void scan_spans(Database& database, const Scan& scan);

// What published imports add.
void scan_claims(Database& database, const Scan& scan);

// Both. Without `scan.job` it also adds the whole fleet to `fleet`, whatever `scan.where` leaves out.
void scan_books(Database& database, const Scan& scan, Fleet& fleet);
void count_in_fleet(Fleet& fleet, const Item& item);

// Whether `scan_spans` reads whole days from the roll-ups.
bool can_use_days(const Scan& scan);

// `IN (?, ...)` for a filter, and the values to bind.
std::string in_list_of(const Filter& filter);
std::vector<std::string> in_values_of(const Filter& filter);

// About how many buckets the UTC days of `window` have, from the time that they cover.
std::int64_t buckets_in(Database& database, Interval window);

// From the first second in the books to the last. Nothing if they are empty.
std::optional<Interval> extent_of(Database& database);

}  // namespace gauger::ledger
