#pragma once

#include "profile/node.h"
#include "profile/plan.h"
#include "profile/plots.h"
#include "profile/thresholds.h"

namespace gauger::profile {

// The `profile` section of the settings file. docs/profile-settings.md explains it.
struct Settings {
  // Nothing, and none, if the file leaves them to the caller.
  std::optional<Duration> interval;
  std::vector<Level> levels;
  std::vector<CollectorChoice> collectors = Plan{}.collectors;
  Thresholds thresholds;
  // Ours, and the file's.
  std::vector<Plot> plots = built_in_plots();
  std::vector<std::string> default_subsets{"cpu", "mem", "io", "gpu", "gpu_all"};
};

// A `section` of kNothing gives the defaults. Throws an Error with the file, the line and the cause.
Settings read_settings(const Node& section, const std::filesystem::path& file);

struct PlotChoice {
  std::vector<Plot> plots;
  std::vector<std::string> default_subsets;
};

// The plots that these columns of `rates_of` can fill, each with its `lines`, and one more for each column of a user's
// collector that none has. Those are in a subset of the collector's name, which is shown by default.
PlotChoice plots_for(const Settings& settings, const Description& description, const std::vector<std::string>& columns);

}  // namespace gauger::profile
