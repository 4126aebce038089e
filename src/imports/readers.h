#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/claim.h"
#include "settings/zone.h"

namespace gauger::imports {

struct Options {
  // A file, or `-` for standard input. Empty, for sacct, runs `sacct` itself over `window`.
  std::string source;
  Interval window;
  // For rows that name no cluster.
  std::string cluster;
  // For times that have no offset.
  settings::Zone zone{""};
  // The columns of a file that has no header.
  std::vector<std::string> columns;
  // Each is `field=column`.
  std::vector<std::string> map;
  // `dmy`, `mdy` or `ymd`, for dates such as 01/02/2026; empty if not given.
  std::string date_order;
  // For Slurm's `gres/shard`; 0 if unknown.
  int shards_per_gpu = 0;
  // Where a row that is still running and has no duration is taken to end at the latest.
  Seconds now = 0;
};

struct Progress {
  std::int64_t rows = 0;
  // From 0 to 1, if the input's size is known.
  std::optional<double> fraction;
};

// What the input held, beside its claims.
struct Summary {
  std::int64_t rows = 0;
  // Each field that was read, with the name of its column, and the names of the other columns.
  std::vector<std::pair<std::string_view, std::string>> columns;
  std::set<std::string> columns_left_out;
  // Why rows bill nothing, ready to print: "179 steps", "35 jobs that never started".
  std::vector<std::string> passed_over;
  // What the user should know, each with its cure.
  std::vector<std::string> warnings;
  // The SHA-256 of its bytes.
  std::string fingerprint;
};

struct Sink {
  std::function<void(Claim&&)> claim;
  // Called every few thousand rows.
  std::function<void(const Progress&)> progress;
};

// Only later dates showed how the first ones are to be read, so the input has to be read again with `date_order`.
struct LateDateOrder : Error {
  LateDateOrder(const std::string& message, std::string_view order) : Error(message), date_order(order) {}

  std::string_view date_order;
};

// Each streams its input into `sink`. A bad row throws an Error with the file, line and column; bad options throw
// UsageError. The caller then discards the claims that it has been given.
Summary read_sacct(const Options& options, const Sink& sink);
Summary read_csv(const Options& options, const Sink& sink);

}  // namespace gauger::imports
