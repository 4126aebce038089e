#pragma once

#include "profile/node.h"
#include "profile/samples.h"

namespace gauger::profile {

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

// Under JUmPER's keys and subsets.
std::vector<Plot> built_in_plots();

// Adds those of the settings' `subsets`. One takes the place of any other with its key. Throws a Refusal,
// also for a column that is neither ours nor under one of `own_collectors`.
void read_plots(const Node& subsets, const std::vector<std::string>& own_collectors, std::vector<Plot>& plots);

}  // namespace gauger::profile
