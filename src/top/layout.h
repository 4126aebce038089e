#pragma once

#include "top/view.h"

namespace gauger::top {

// A pane's rule and headings.
inline constexpr int kPaneTrim = 2;

// How many lines each part gets; 0 if it is not shown.
struct Layout {
  std::array<int, kPaneCount> panes{};
  int graphs = 0;
};

// `needs` are the heights at which the panes would show all of their rows.
Layout lay_out(const std::array<int, kPaneCount>& needs, const View& view, int height);

}  // namespace gauger::top
