#pragma once

#include "model/timeline.h"
#include "settings/zone.h"

// Charts of the books that are made of table cells, as mail readers drop SVG.
namespace gauger::views {

// GPUs on average, stacked, in a column for each point; and a legend with the hours.
std::string timeline_chart(const Timeline& timeline, const settings::Zone& zone);

// Used, idle and unmeasured side by side, in a bar whose full width is `longest`.
std::string use_bar(const Amounts& amounts, DeviceTime longest);

}  // namespace gauger::views
