#pragma once

#include <unordered_map>

#include "ledger/faults.h"
#include "ledger/rows.h"
#include "ledger/scan.h"

namespace gauger::ledger {

// Reads what runs did, in ever more detail, so that each step is taken only for those that need it. Each step asks
// for many runs at once. It lives within one transaction, and must outlive what it reads.
class ConductReader {
 public:
  // A stint is read whole if it touches `time`.
  ConductReader(Database& database, Interval time);

  // Those with a span in the scan's window; with a job, those that may be the job's.
  std::vector<Id> runs_of(const Scan& scan);
  // With their shortfalls, and without their stints.
  std::vector<Conduct> read_runs(std::span<const Id> ids);
  void read_stints(std::span<Conduct> conducts);
  void read_elsewhere(std::span<Conduct> conducts);
  // After `read_elsewhere`: sets `had_busy_bucket_earlier`, by this ratio.
  void seek_earlier_use(std::span<Conduct> conducts, double ratio);
  void read_buckets(std::span<Stint* const> stints);
  // The spans among `stints` with a bucket that starts at a multiple of `step` and has at most this use. `step` is
  // whole hours, and divides a day.
  std::vector<Id> idle_at_steps(std::span<const Stint* const> stints, Seconds step, double ratio);

  // The time in `window` in which devices were down and unheld: a conduct without a run for each device.
  std::vector<Conduct> read_down_time(Interval window);

 private:
  // Of a row that begins with `stint_columns`. Its device is empty until `name_devices`.
  Stint read_stint(Statement& row);
  const BookedDevice* device_numbered(Id id);
  void name_devices();
  void read_shortfalls(std::span<Conduct> conducts);
  Seconds imported_time_of(Id run);

  Database& database_;
  Interval time_;
  Faults faults_;
  bool has_shortfalls_;
  std::unordered_map<Id, BookedDevice> devices_;
  std::vector<Id> unnamed_devices_;
  std::optional<std::unordered_map<Id, Seconds>> imported_;
};

}  // namespace gauger::ledger
