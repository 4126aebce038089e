#include "profile/rates_steps.h"

#include "profile/recording_merge.h"
#include "profile/summary_excerpt.h"

namespace gauger::profile {
namespace {

constexpr double kShortestBetweenMarks = 0.01;

struct Edge {
  double time = 0;
  bool is_mark = false;
};

double tick_seconds_of(const Recording& node) { return in_seconds(node.description().interval); }

bool is_gap(const Row& before, const Row& row, double interval) {
  return row.merged.empty() && row.monotonic - before.monotonic > longest_unseen_step(interval);
}

// Every row's time, in order. The first node's marks stand for the others', which follow them by a moment.
std::vector<Edge> edges_of(const std::vector<const Recording*>& nodes, Window window) {
  std::vector<Edge> edges;
  for (const Recording* node : nodes) {
    const Row* before = nullptr;
    for (const Row& row : rows_around(*node, window)) {
      if (row.monotonic > window.to) break;
      if (before && is_gap(*before, row, tick_seconds_of(*node)))
        edges.push_back({row.monotonic - tick_seconds_of(*node)});
      const bool is_mark = !before || row.marks != before->marks || &row == &node->rows().back();
      edges.push_back({row.monotonic, is_mark && node == nodes.front()});
      before = &row;
    }
  }
  std::ranges::sort(edges, {}, &Edge::time);
  const auto inside = std::ranges::upper_bound(edges, window.from, {}, &Edge::time);
  if (inside != edges.begin()) edges.erase(edges.begin(), std::prev(inside));
  return edges;
}

}  // namespace

std::vector<Window> steps_of(const std::vector<const Recording*>& nodes, Window window) {
  if (nodes.empty()) return {};
  const double interval = tick_seconds_of(*nodes.front());
  // Nodes tick out of step, and together should still give about one row for each interval.
  const double shortest = interval * (nodes.size() == 1 ? 0.5 : 0.9);
  std::vector<Edge> kept;
  for (const Edge& edge : edges_of(nodes, window)) {
    if (edge.is_mark && kept.size() > 1 && !kept.back().is_mark && edge.time - kept.back().time < interval / 2) {
      kept.pop_back();
    }
    const double least = edge.is_mark ? std::min(kShortestBetweenMarks, interval / 2) : shortest;
    if (kept.empty() || (edge.time > kept.back().time && edge.time - kept.back().time >= least)) kept.push_back(edge);
  }
  std::vector<Window> steps;
  for (std::size_t index = 1; index < kept.size(); ++index) steps.push_back({kept[index - 1].time, kept[index].time});
  return steps;
}

std::vector<bool> presence_of(const Recording& node, const std::vector<Window>& steps) {
  const double interval = tick_seconds_of(node);
  std::vector<bool> presence;
  presence.reserve(steps.size());
  for (const Window& step : steps) {
    const std::span<const Row> rows = rows_around(node, step);
    double seconds = 0;
    for (std::size_t index = 1; index < rows.size(); ++index) {
      const Row& row = rows[index];
      const double from = is_gap(rows[index - 1], row, interval) ? row.monotonic - interval : rows[index - 1].monotonic;
      seconds += std::max(0.0, std::min(row.monotonic, step.to) - std::max(from, step.from));
    }
    presence.push_back(seconds >= (step.to - step.from) / 2);
  }
  return presence;
}

}  // namespace gauger::profile
