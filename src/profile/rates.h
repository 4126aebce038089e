#pragma once

#include "profile/recording.h"

namespace gauger::profile {

struct Table {
  std::vector<std::string> columns;
  // Row after row.
  std::vector<double> cells;
};

// One level as it is plotted and exported: JUmPER's columns in its order and units, and then the network's, the
// devices' power and the user's collectors'. Several nodes are merged by time unless `node` picks one, and what a gap
// in one of them leaves unknown is unknown. Throws UsageError if the level was not sampled.
Table rates_of(const Profile& profile, Level level, Window window = {}, std::optional<std::size_t> node = {});

// The other way, for JUmPER's files, which have only rates. `description` has no columns.
Recording recording_of(Description description, const std::map<Level, Table>& rates);

}  // namespace gauger::profile
