#pragma once

#include <mutex>
#include <set>

#include "compat/exporter_page.h"
#include "compat/exporter_pods.h"
#include "settings/settings.h"

namespace gauger::compat {

struct SeriesOptions {
  // Empty for the default set.
  std::filesystem::path counters_file;
  std::filesystem::path job_folder;
  Windows windows;
  PageOptions page;
  // Empty for no pod labels.
  PodSource pods;
  // A shared device's series are repeated for each pod.
  bool names_all_pods = false;
};

// The host's name as dcgm-exporter gives it: the node's if that is set, and else the system's, with its domain.
std::string host_name_of(const settings::Settings& settings);

// dcgm-exporter's series over time: it follows the counters file and the snapshots, and logs each warning once.
class Series {
 public:
  // Throws an Error if the counters file cannot be used.
  explicit Series(SeriesOptions options);

  // These two are called from one thread. A bad file is logged, and the old counters stay.
  void reload();
  void observe(const Snapshot& snapshot);

  // From any thread. With the snapshot's `age`, the series of Page::liveness follow.
  std::string page(const Snapshot& snapshot, std::optional<Duration> age = std::nullopt);
  const PageOptions& page_options() const { return options_.page; }

 private:
  void adopt(std::shared_ptr<const Counters> counters);
  void warn_of_missing_fields(const Snapshot& snapshot);
  void warn_once(const std::string& message);

  const SeriesOptions options_;
  CountersFile file_;
  // The names of the fields that a device was found to lack.
  std::set<std::string, std::less<>> lacking_;

  std::mutex mutex_;
  std::shared_ptr<const Counters> counters_;
  History history_;
  std::set<std::string> warnings_;
  // Last, as making it may warn.
  const Workloads workloads_;
};

}  // namespace gauger::compat
