#pragma once

#include <set>

#include "profile/census_process.h"
#include "profile/collector.h"

namespace gauger::profile::census {

// Says what the figures lack: each thing once for a level.
class Notes {
 public:
  explicit Notes(Notify notify) : notify_(std::move(notify)) {}

  void children_are_discarded(const Process& parent);
  void an_end_was_missed();
  void io_is_refused(const Process& process);
  void pss_is_refused(Level level);
  void processes_are_hidden();

 private:
  bool is_first(std::string_view topic, Level level = Level::kProcess) { return said_.emplace(topic, level).second; }

  Notify notify_;
  std::set<std::pair<std::string_view, Level>> said_;
};

}  // namespace gauger::profile::census
