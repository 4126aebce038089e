#include "top/layout.h"

namespace gauger::top {
namespace {

// Enough for two rows, or for an incident with its advice.
constexpr int kSmallPane = kPaneTrim + 2;
constexpr int kFairPane = kPaneTrim + 5;
constexpr int kSmallestGraphs = 5;
constexpr int kTallestGraphs = 33;

// It follows the terminal and the devices alone, so that the graphs stay still while processes come and go.
int height_of_graphs(int below_devices) {
  const int lines = std::clamp(below_devices / 3, kSmallestGraphs, kTallestGraphs);
  return below_devices >= lines + kFairPane ? lines : 0;
}

}  // namespace

Layout lay_out(const std::array<int, kPaneCount>& needs, const View& view, int height) {
  Layout layout{.graphs = height_of_graphs(height - needs[kDevices])};
  int room = std::max(height, 0) - layout.graphs;
  const auto give = [&](Pane pane, int lines) {
    const int more = std::clamp(std::min(lines, needs[pane]) - layout.panes[pane], 0, room);
    layout.panes[pane] += more;
    room -= more;
  };
  const auto open = [&](Pane pane) {
    if (room >= std::min(needs[pane], kSmallPane)) give(pane, kSmallPane);
  };

  give(view.focus, kSmallPane);
  open(kDevices);
  open(view.second);
  if (view.focus != kDevices && layout.graphs == 0) give(view.focus, height / 2);
  if (layout.panes[kDevices] > 0) give(kDevices, height);

  if (layout.panes[view.second] > 0) give(view.second, kFairPane);
  for (const Pane pane : {kIncidents, kHolders, kProcesses}) {
    if (needs[pane] > kPaneTrim) open(pane);
  }
  for (int lines = kSmallPane; lines <= height; ++lines) {
    for (const Pane pane : {view.focus, kIncidents, kHolders, kProcesses}) {
      if (layout.panes[pane] > 0) give(pane, pane == view.focus ? 2 * lines : lines);
    }
  }
  return layout;
}

}  // namespace gauger::top
