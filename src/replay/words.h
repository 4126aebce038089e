#pragma once

#include "replay/comparison.h"
#include "settings/zone.h"
#include "views/chart.h"
#include "views/page.h"

// What the terminal and the page both say of a replay.
namespace gauger::replay {

std::string jobs_and_fleet(const Comparison& comparison);
std::string arrivals_of(const Comparison& comparison, const settings::Zone& zone);
// What the reader must know to trust the figures, such as that jobs were left out.
std::vector<std::string> warnings_of(const Comparison& comparison);
std::vector<std::string> assumptions_of(const Comparison& comparison);
// Each has a column for each scenario.
std::vector<views::Grid> grids_of(const Comparison& comparison);
// Each has a series for each scenario, over `longest_makespan`.
std::vector<views::Chart> charts_of(const Comparison& comparison);
Seconds longest_makespan(const Comparison& comparison);
std::string length_of(Seconds seconds);

}  // namespace gauger::replay
