#pragma once

#include <string>
#include <vector>

#include "base/time.h"

namespace gauger::cli {

// Two weeks, so that a week's report has one to compare with. Its jobs start and end at whole ticks.
inline constexpr Seconds kClusterHistory = 14 * kDay;
inline constexpr Seconds kClusterTick = 20 * kMinute;

struct DemoNode {
  std::string name;
  std::string scenario;
};

// A small cluster on which most work goes well, and some is wasted. It is the same each time, from `start` on.
std::vector<DemoNode> demo_cluster(Seconds start);

}  // namespace gauger::cli
