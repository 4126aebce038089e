#include "views/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "views/html.h"

namespace gauger::views {
namespace {

using Slice = Trace::Slice;

// The drawing's own units, which are stretched to fit: two for each slice, so that its middle is a whole number.
constexpr int kWidth = 2 * Trace::kSlices;
constexpr int kHeight = 1000;
constexpr std::size_t kColors = 8;
// With more series than this, bands would hide the lines.
constexpr std::size_t kMostBands = 8;
constexpr double kUsualWidth = 1.6;

constexpr std::string_view kFigure =
    R"(<figure class="card"><figcaption>{{title}} <span>{{unit}}</span></figcaption>
<svg role="img" aria-label="{{title}}" height="140">{{{axes}}}
<svg viewBox="0 0 {{width}} {{height}}" preserveAspectRatio="none">{{{drawing}}}</svg></svg>
{{#legend}}<p class="legend">{{{legend}}}</p>{{/legend}}</figure>
)";

struct Point {
  int x;
  long y;
};

// Slices in a row that all have a value, or all have none.
struct SliceRange {
  int from;
  int to;
};

std::vector<SliceRange> runs_where(const auto& holds) {
  std::vector<SliceRange> runs;
  for (int slice = 0; slice < Trace::kSlices; ++slice) {
    if (!holds(slice)) continue;
    if (runs.empty() || runs.back().to != slice) runs.push_back({slice, slice});
    ++runs.back().to;
  }
  return runs;
}

std::vector<Point> points_of(const Trace& trace, SliceRange run, double Slice::* figure, const Axis& up) {
  std::vector<Point> points;
  const auto add = [&](int x, int slice) {
    const long y = std::lround(kHeight * (1 - up.place_of(trace.slices()[slice].*figure)));
    if (points.size() > 1 && points.back().y == y && points[points.size() - 2].y == y) points.pop_back();
    points.push_back({x, y});
  };
  add(2 * run.from, run.from);
  for (int slice = run.from; slice < run.to; ++slice) add(2 * slice + 1, slice);
  add(2 * run.to, run.to - 1);
  return points;
}

std::string path_through(std::span<const Point> points) {
  std::string path;
  for (const auto& [x, y] : points) path += fmt::format("{}{} {}", path.empty() ? 'M' : ' ', x, y);
  return path;
}

std::string color_of(const Chart& chart, std::size_t index) {
  const std::string& own = chart.series[index].color;
  return own.empty() ? fmt::format("var(--c{})", index % kColors) : own;
}

std::string drawing_of(const Chart& chart, std::size_t index, const Axis& up) {
  const Series& series = chart.series[index];
  const auto& slices = series.trace.slices();
  const bool has_band = chart.series.size() <= kMostBands &&
                        std::ranges::any_of(slices, [](const Slice& slice) { return slice.highest > slice.lowest; });
  const long zero = std::lround(kHeight * (1 - up.place_of(0)));
  std::string line;
  std::string area;
  std::string band;
  for (const SliceRange run : runs_where([&](int slice) { return slices[slice].weight > 0; })) {
    const std::string mean = path_through(points_of(series.trace, run, &Slice::mean, up));
    line += mean;
    if (chart.is_filled) area += fmt::format("{}V{}H{}Z", mean, zero, 2 * run.from);
    if (!has_band) continue;
    auto outline = points_of(series.trace, run, &Slice::highest, up);
    const auto below = points_of(series.trace, run, &Slice::lowest, up);
    outline.insert(outline.end(), below.rbegin(), below.rend());
    band += path_through(outline) + "Z";
  }
  return fill(
      R"(<g style="color:{{color}}"><title>{{label}}</title>{{#area}}<path class="area" d="{{area}}"/>{{/area}})"
      R"({{#band}}<path class="band" d="{{band}}"/>{{/band}})"
      R"(<path class="line" stroke-width="{{width}}" d="{{line}}"/></g>)",
      {{"color", color_of(chart, index)},
       {"label", series.label},
       {"area", area},
       {"band", band},
       {"width", fmt::to_string(series.width.value_or(kUsualWidth))},
       {"line", line}});
}

// Where no series has a value.
std::string gaps_of(const Chart& chart) {
  const auto is_gap = [&](int slice) {
    return std::ranges::none_of(chart.series, [&](const Series& one) { return one.trace.slices()[slice].weight > 0; });
  };
  std::string path;
  for (const auto [from, to] : runs_where(is_gap))
    path += fmt::format("M{0} 0H{1}V{2}H{0}Z", 2 * from, 2 * to, kHeight);
  return fill(R"({{#path}}<path class="gap" d="{{path}}"><title>no data</title></path>{{/path}})", {{"path", path}});
}

Axis vertical_axis(const Chart& chart) {
  if (chart.limits) return axis_between(chart.limits->first, chart.limits->second);
  Slice all;
  for (const Series& series : chart.series) {
    for (const Slice& slice : series.trace.slices()) {
      all.lowest = std::min(all.lowest, slice.lowest);
      all.highest = std::max(all.highest, slice.highest);
    }
  }
  return axis_around(all.lowest, all.highest);
}

std::string axes_of(const Axis& across, const Axis& up) {
  const auto in_percent = [](double place) { return fmt::format("{:.1f}%", 100 * place); };
  std::string svg;
  for (const auto& [value, label] : up.marks) {
    svg += fill(
        R"(<line x2="100%" y1="{{y}}" y2="{{y}}"/><text x="-7" y="{{y}}" dy="4" text-anchor="end">{{label}}</text>)",
        {{"y", in_percent(1 - up.place_of(value))}, {"label", label}});
  }
  for (const auto& [value, label] : across.marks) {
    svg += fill(R"(<line x1="{{x}}" x2="{{x}}" y1="100%" y2="103%"/>)"
                R"(<text x="{{x}}" y="100%" dy="18" text-anchor="middle">{{label}}</text>)",
                {{"x", in_percent(across.place_of(value))}, {"label", label}});
  }
  return svg;
}

}  // namespace

void Trace::add(double from, double to, double mean, double lowest, double highest) {
  if (!std::isfinite(mean)) return;
  from = std::clamp(from, 0.0, 1.0) * kSlices;
  to = std::clamp(to, 0.0, 1.0) * kSlices;
  for (int index = static_cast<int>(from); index < to; ++index) {
    const double weight = std::min(to, index + 1.0) - std::max(from, static_cast<double>(index));
    if (weight <= 0) return;
    Slice& slice = slices_[index];
    slice.weight += weight;
    slice.mean = std::lerp(slice.mean, mean, weight / slice.weight);
    slice.lowest = std::min({slice.lowest, mean, std::isfinite(lowest) ? lowest : mean});
    slice.highest = std::max({slice.highest, mean, std::isfinite(highest) ? highest : mean});
  }
}

std::string chart_html(const Chart& chart) {
  const Axis up = vertical_axis(chart);
  std::string drawing = gaps_of(chart);
  std::string legend;
  for (std::size_t index = 0; index < chart.series.size(); ++index) {
    drawing += drawing_of(chart, index, up);
    legend += fill(R"(<span><i style="color:{{color}}"></i>{{label}}</span>)",
                   {{"color", color_of(chart, index)}, {"label", chart.series[index].label}});
  }
  return fill(kFigure, {{"title", chart.title},
                        {"unit", chart.unit},
                        {"axes", axes_of(chart.across, up)},
                        {"width", fmt::to_string(kWidth)},
                        {"height", fmt::to_string(kHeight)},
                        {"drawing", drawing},
                        {"legend", chart.series.size() > 1 ? legend : ""}});
}

}  // namespace gauger::views
