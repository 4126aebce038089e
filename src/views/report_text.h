#pragma once

#include "model/report.h"
#include "settings/zone.h"

namespace gauger::views {

std::string report_text(const Report& report, const settings::Zone& zone);
std::string card_text(const JobCard& card, const settings::Zone& zone);

}  // namespace gauger::views
