#pragma once

#include "top/history.h"
#include "top/line.h"

namespace gauger::top {

// The end of a trace, from 0 to `ceiling`. An unknown figure is a blank, and 0 is the lowest bar.
Lines chart(const Trace& trace, double ceiling, Size size, Ink ink);
// A chart of ratios for one row of a table.
Line sparkline(const Trace& trace, int width);
// Blank if the ratio is unknown.
Line gauge(Figure ratio, int width, Ink ink);

// Each gives `size.height` lines, the first of which is a rule.
// Every measure of one device.
Lines graphs_of_device(const History& history, const Device& device, Size size);
// One measure of as many of `devices` as fit, `selected` among them.
Lines graphs_of_measure(const History& history, Measure measure, std::vector<const Device*> devices,
                        const Device* selected, Size size);

}  // namespace gauger::top
