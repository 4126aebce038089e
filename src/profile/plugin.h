#pragma once

#include "gauger/collector.h"
#include "profile/plan.h"
#include "profile/samples.h"

namespace gauger::profile {

// Throws an Error if a user's collector may not be called so.
void check_collector_name(std::string_view name);

// A user's collector, open. Any call may hang, and each throws an Error for whatever goes wrong in it.
class Plugin {
 public:
  // Without `code`, the choice's library is loaded.
  Plugin(const CollectorChoice& choice, const gauger_plugin* code, int pid, Duration interval);
  Plugin(const Plugin&) = delete;
  // Without this the user's `close` is not called.
  void close();

  // As `COLLECTOR.COLUMN`. It is called once, before any reading.
  std::vector<Column> columns();
  // What is not finite is unknown, and a counter never falls.
  std::vector<double> read();

 private:
  struct Counter {
    std::size_t column;
    double newest = kUnknown;
    // What it had reached each time that it fell.
    double carried = 0;
  };

  CollectorChoice choice_;
  std::string source_;
  std::vector<const char*> option_names_;
  std::vector<const char*> option_values_;
  gauger_plugin_setup setup_{};
  gauger_plugin code_{};
  void* state_ = nullptr;
  std::size_t column_count_ = 0;
  std::vector<Counter> counters_;
};

}  // namespace gauger::profile
