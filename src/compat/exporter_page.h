#pragma once

#include "compat/counters_file.h"
#include "compat/exporter_history.h"
#include "compat/exporter_workloads.h"

namespace gauger::compat {

struct PageOptions {
  DeviceChoice devices;
  // Empty for none.
  std::string host_label = "Hostname";
  // Without it, and in a simulation, the snapshot's node.
  std::string host_name;
  // The label `UUID` is `uuid`.
  bool old_namespace = false;
  bool dashes_in_model = false;
};

// One scrape's devices and their labels, from which its page is written. It must not outlive its arguments.
class Page {
 public:
  // `workloads` may be empty.
  Page(const Snapshot& snapshot, const Counters& counters, const PageOptions& options, const Workloads& workloads);

  // dcgm-exporter's series, in Prometheus's text format.
  std::string series(const History& history) const;
  // gauger's own, which show a device whose other series have gone. `age` is the snapshot's.
  std::string liveness(Duration age) const;

 private:
  struct Row {
    Entity entity;
    views::Labels labels;
    // At least one, which may be empty.
    std::vector<views::Labels> workloads;
  };

  const Snapshot& snapshot_;
  const Counters& counters_;
  std::vector<Row> rows_;
  std::vector<Row> board_rows_;
};

}  // namespace gauger::compat
