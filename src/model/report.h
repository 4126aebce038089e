#pragma once

#include <vector>

#include "model/amounts.h"
#include "model/field.h"
#include "model/postings.h"
#include "model/prices.h"

namespace gauger {

// Amounts and what they cost. Each figure that is derived from them is worked out here, once.
struct Bill {
  Amounts amounts;
  // The part of `allocated` that had a price.
  DeviceTime priced = 0;
  // DeviceTime times Money an hour.
  Int128 charge = 0;
  // The same two of `gang_wait`.
  DeviceTime gang_wait_priced = 0;
  Int128 gang_wait_charge = 0;

  // Each is nothing if no time at all had a price, a meter or a reading.
  std::optional<double> cost() const;
  std::optional<double> gang_wait_cost() const;
  std::optional<double> price_per_hour() const;
  std::optional<double> energy_kwh() const;
  std::optional<double> utilization_ratio() const;

  DeviceTime unpriced() const { return amounts.allocated - priced; }
  DeviceTime unmetered() const { return amounts.allocated - amounts.metered; }

  Bill& operator+=(const Bill& other);
  bool operator==(const Bill&) const = default;
};

// What `--by run` adds to a row.
struct Itemisation {
  Run run;
  // From its first holding to its last, within the window.
  Interval held;
  // Sorted: `csv`, `process`, `sacct`, `slurm`.
  std::vector<std::string> sources;
};

struct ReportRow {
  // One for each of the report's `by`.
  std::vector<std::string> labels;
  Bill bill;
  std::optional<Itemisation> item;

  // Of an itemised row: how many devices it held, on average.
  double mean_share() const;
};

// The devices and times that an agent watched, whatever the report's filters.
struct Fleet {
  // `capacity.amounts.allocated` is the time, and its energy is the devices' whole.
  Bill capacity;
  DeviceTime allocated = 0;
  DeviceTime down = 0;
  DeviceTime unwatched = 0;
  // Beside the fleet's books: whole devices, free ones too, in Prometheus's history.
  Bill scraped;

  DeviceTime free() const { return capacity.amounts.allocated - allocated - down; }
};

// What a closed month's books have come to say otherwise than its bill: late records, or a corrected price.
struct Adjustment {
  // `2026-01`.
  std::string for_month;
  // Its amounts are differences, and may be below zero.
  ReportRow row;
};

struct Report {
  // Nothing if none was asked for and the ledger is empty.
  std::optional<Interval> window;
  std::vector<Field> by;
  std::string currency;
  bool simulated = false;
  Bill total;
  std::vector<ReportRow> rows;
  Fleet fleet;
  // They are in `total` all the same.
  std::size_t rows_left_out = 0;

  // Those in the window, which are shown as they were billed.
  std::vector<std::string> closed_months;
  // They are not in `total`.
  std::vector<Adjustment> adjustments;

  // The total's cost and the adjustments'.
  std::optional<double> amount_due() const;
  void keep_first(std::size_t count);
};

struct JobCard {
  std::string id;
  // By run, and by node, device and model.
  Report runs;
  Report devices;
  // Those that have ended, oldest first.
  std::vector<ProcessSummary> processes;
};

}  // namespace gauger
