#pragma once

#include "model/report.h"
#include "settings/zone.h"

namespace gauger::views {

// The rows and their total.
std::string bill_table(const Report& report, const settings::Zone& zone);
// The closed months, the adjustments and the amount due; empty if there are none.
std::string closing_text(const Report& report, const settings::Zone& zone);

std::string report_text(const Report& report, const settings::Zone& zone);
std::string card_text(const JobCard& card, const settings::Zone& zone);

}  // namespace gauger::views
