#pragma once

#include "cli/command.h"
#include "compat/sample_devices.h"
#include "engine/feed.h"

// What the seven commands that stand for go-dcgm's samples share.
namespace gauger::cli {

// `own` and `more`, and then the options of every sample.
std::vector<Options> sample_options(Options own, Options more = {});
Option device_option();

// Of `--count`. Throws UsageError.
std::optional<std::int64_t> count_in(const Arguments& arguments);

// An open feed, and what was asked of it.
class Sampling {
 public:
  // Of an engine of its own. A brisk one ticks at least each second, so a long `--interval` shows no old readings.
  enum class Pace { kBrisk, kAsSet };

  // Says on standard error if the node is simulated. Throws NotFound if `--device` names no device.
  explicit Sampling(const Arguments& arguments, Pace pace = Pace::kBrisk);

  bool as_json() const { return as_json_; }
  const settings::Settings& settings() const { return settings_; }
  engine::Feed& feed() const { return *feed_; }
  // The snapshot that the feed gave as it was opened.
  const Snapshot& first() const { return *first_; }
  // Its engine began with this command.
  bool owns_engine() const { return owns_engine_; }

  // Those that `--device` names, or else every physical one.
  compat::Devices chosen(const Snapshot& snapshot) const { return compat::choose_devices(snapshot, names_); }
  // With each slice's parent in its place.
  compat::Devices chosen_physical(const Snapshot& snapshot) const;
  bool is_narrowed() const { return !names_.empty(); }

  // Says on standard error which drivers are failing, and if there is no device at all.
  void explain_what_is_missing() const;

  // Shows a snapshot now and after each interval, `count` times or until `stop` is asked for.
  void repeat(std::optional<std::int64_t> count, const std::stop_token& stop,
              const std::function<void(const Snapshot&)>& show) const;

 private:
  bool as_json_;
  settings::Settings settings_;
  std::vector<std::string> names_;
  std::unique_ptr<engine::Feed> feed_;
  std::shared_ptr<const Snapshot> first_;
  bool owns_engine_;
};

// Stop is asked of it on SIGINT or SIGTERM. Call it once.
std::stop_source stop_on_signal();

}  // namespace gauger::cli
