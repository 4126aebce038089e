#pragma once

#include <memory>

#include "devices/worker.h"
#include "gauger/collector.h"
#include "profile/collector.h"
#include "profile/pace.h"

namespace gauger::profile {

// The seconds that a tick or a mark waits at most for a reading.
inline constexpr double kPatienceAtARow = 0.2;

// A user's collector, on a thread of its own. Whatever goes wrong with it costs its own columns, and gives one note.
// Times are on the clock of `monotonic_now`, and no call waits beyond its `deadline`.
class PluginCollector final : public Collector {
 public:
  // Begins to open it. Without `code`, the choice's library is loaded.
  PluginCollector(const Plan& plan, const CollectorChoice& choice, const gauger_plugin* code, Notify notify);
  ~PluginCollector() override;

  // One that is not open by then has no columns.
  void await_opening(double deadline);
  void describe(Description& description) override;

  bool has_counters() const;

  // Before each row. Asks for a reading if one is due, or if it is a mark and readings take at most `patience` seconds.
  // Only one that is so quick is waited for, and for no longer. A mark without a time comes before the first row.
  void ask(const Tick& tick, double patience);
  void await_answer();
  void read(const Tick& tick, std::span<double> values) override;

  // After the last row.
  void note_if_unheard();
  void close();
  void await_closing(double deadline);

 private:
  struct Shared;

  void note(const std::string& text);

  std::string name_;
  Duration interval_;
  Notify notify_;
  std::vector<Column> columns_;
  Pace pace_;
  std::optional<double> awaited_until_;
  bool is_noted_ = false;
  std::shared_ptr<Shared> shared_;
  devices::Worker worker_;
};

}  // namespace gauger::profile
