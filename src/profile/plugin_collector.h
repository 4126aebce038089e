#pragma once

#include <memory>

#include "devices/worker.h"
#include "gauger/collector.h"
#include "profile/collector.h"
#include "profile/plan.h"

namespace gauger::profile {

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

  // Asks for a reading out of turn, unless its readings take more than `patience` seconds.
  void ask(double patience);
  void await_answer(double deadline);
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
  bool is_awaited_ = false;
  bool is_noted_ = false;
  std::shared_ptr<Shared> shared_;
  devices::Worker worker_;
};

}  // namespace gauger::profile
