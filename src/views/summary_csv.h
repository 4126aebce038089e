#pragma once

#include "model/summary.h"
#include "settings/zone.h"

namespace gauger::views {

// A row for each point, whose fleet's columns begin with `fleet_`.
std::string timeline_csv(const Timeline& timeline, const settings::Zone& zone);

// One table, whose first column says what each row is, so that a spreadsheet's filter picks out a section.
std::string summary_csv(const Summary& summary, const settings::Zone& zone);

}  // namespace gauger::views
