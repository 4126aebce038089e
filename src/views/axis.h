#pragma once

#include <string>
#include <vector>

namespace gauger::views {

struct Axis {
  struct Mark {
    double value = 0;
    std::string label;
  };

  double low = 0;
  double high = 1;
  std::vector<Mark> marks;

  // From 0 at its low end to 1 at its high one, where whatever is beyond them stays.
  double place_of(double value) const;
};

// From exactly `low` to `high`, which is more, with a few marks at round numbers.
Axis axis_between(double low, double high);
// One that holds these and zero, and ends at round numbers.
Axis axis_around(double lowest, double highest);
// Of the seconds since a start.
Axis elapsed_axis(double seconds);

}  // namespace gauger::views
