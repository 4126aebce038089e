#pragma once

#include <functional>

#include "ledger/periods.h"
#include "ledger/sql.h"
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

  bool wants(Field field) const { return std::ranges::count(fields, field) > 0; }
  // Gives the item its time and its calendar labels, and passes it on. `period` is one of `periods`.
  void hand_over(Item& item, const Interval& period, Interval time) const;

  // Those of `fields` that a run has: as columns of `table`, each after a comma, and read from a row.
  std::string run_columns_of(std::string_view table) const;
  void read_run_labels(Statement& row, Item& item) const;

  // A condition on `table` that starts with AND, and its values; nothing without `job`.
  std::string job_condition(std::string_view table) const;
  std::vector<std::string> job_values() const;
};

// What agents recorded: from the days' roll-ups where the fields and periods allow, else from spans and buckets.
void scan_spans(Database& database, const Scan& scan);

// What published imports add.
void scan_claims(Database& database, const Scan& scan);

// From the first second in the books to the last. Nothing if they are empty.
std::optional<Interval> extent_of(Database& database);

}  // namespace gauger::ledger
