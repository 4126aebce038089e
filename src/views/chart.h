#pragma once

#include <limits>
#include <optional>

#include "views/axis.h"

namespace gauger::views {

// A quantity along a chart's horizontal axis. It keeps a fixed number of slices, however much is added to it.
class Trace {
 public:
  static constexpr int kSlices = 300;

  struct Slice {
    // The part of it that has a value. With none it is a gap.
    double weight = 0;
    double mean = 0;
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -std::numeric_limits<double>::infinity();
  };

  // The mean between two places on the axis, from 0 to 1, and its extremes. What is not finite adds nothing.
  void add(double from, double to, double mean, double lowest, double highest);
  const std::vector<Slice>& slices() const { return slices_; }

 private:
  std::vector<Slice> slices_{kSlices};
};

struct Series {
  std::string label;
  // Of CSS; empty for the next of the page's.
  std::string color;
  std::optional<double> width;
  Trace trace;
};

struct Chart {
  std::string title;
  std::string unit;
  Axis across;
  // Of the vertical axis, which otherwise fits the data.
  std::optional<std::pair<double, double>> limits;
  std::vector<Series> series;
  // Shades the area under each line.
  bool is_filled = false;
};

// A figure with inline SVG, for a Page. Its text keeps its size at any width.
std::string chart_html(const Chart& chart);

}  // namespace gauger::views
