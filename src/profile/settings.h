#pragma once

#include "profile/plan.h"
#include "profile/thresholds.h"

namespace gauger::profile {

// A part of a YAML file, as whoever has a parser hands it to us.
struct Node {
  enum class Kind { kNothing, kText, kList, kMap };

  Kind kind = Kind::kNothing;
  // Its name in the map that holds it.
  std::string key;
  std::string text;
  // From 1.
  int line = 0;
  std::vector<Node> children;
};

struct PlotLine {
  // A column of `rates_of`.
  std::string column;
  std::string label;
  std::string color;
  std::optional<double> width;
};

// One panel.
struct Plot {
  // `summary` is a band between the first and the last of three lines, with the second in it.
  enum class Type { kSingle, kSummary, kMulti, kComposite };

  // What `--metrics` calls it, and the subset that it is in.
  std::string key;
  std::string subset;
  Type type = Type::kSingle;
  std::string title;
  // Of the vertical axis, whose values are the columns' times `scale`.
  std::string label;
  double scale = 1;
  std::optional<std::pair<double, double>> limits;
  std::vector<PlotLine> lines;
  // Of kMulti, in place of `lines`: each column that is this and a number.
  std::string prefix;
};

// The `profile` section of the settings file. docs/profile-settings.md explains it.
struct Settings {
  // Nothing, and none, if the file leaves them to the caller.
  std::optional<Duration> interval;
  std::vector<Level> levels;
  std::vector<CollectorChoice> collectors = Plan{}.collectors;
  Thresholds thresholds;
  // Ours, and the file's.
  std::vector<Plot> plots;
  std::vector<std::string> default_subsets;
};

// A `section` of kNothing gives the defaults. Throws an Error with the file, the line and the cause.
Settings read_settings(const Node& section, const std::filesystem::path& file);

// The plots that this data can fill, each with its `lines`, and one more for each column of a user's collector that
// none has. Those are in a subset of the collector's name, which is shown by default.
struct Description;
struct PlotChoice {
  std::vector<Plot> plots;
  std::vector<std::string> default_subsets;
};
PlotChoice plots_for(const Settings& settings, const Description& description, const std::vector<std::string>& columns);

}  // namespace gauger::profile
