#pragma once

#include <vector>

#include "model/run.h"
#include "model/share.h"

namespace gauger {

struct DeviceCount {
  std::string model;
  // kWhole for each whole device.
  Share count = 0;

  bool operator==(const DeviceCount&) const = default;
};

// In the key of a table's row that has no id of its own, this comes before its start, and is nowhere else.
inline constexpr std::string_view kBeforeStart = "/@";

// An imported row: a run held so many devices for so long. Which devices, and what it did with them, is unknown.
struct Claim {
  // A row that is imported again has the same `run.key`. So may other tasks, until the ledger numbers them.
  // `run.finished` is false if `held.to` is only how far the run had come when the dump was made.
  Run run;
  // One job has one attempt at a time, as in Slurm. Such rows are also known again by the job's id, so dumps with
  // different columns still meet.
  bool whole_job = false;
  Interval held;
  // Over all of its nodes. Empty if the row only names a run or gives its state.
  std::vector<DeviceCount> devices;
  // A Slurm hostlist.
  std::string nodes;

  bool operator==(const Claim&) const = default;
};

}  // namespace gauger
