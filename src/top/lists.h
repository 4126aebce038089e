#pragma once

#include "top/history.h"
#include "top/list.h"

namespace gauger::top {

// The lists, from the top of the screen down.
enum Pane : std::size_t { kDevices, kHolders, kProcesses, kIncidents, kPaneCount };

std::span<const Column> columns_of(Pane pane);
// Those of the newest snapshot, in its order. They point into `history`.
std::array<List, kPaneCount> lists_of(const History& history);

}  // namespace gauger::top
