#pragma once

#include "model/summary.h"
#include "settings/zone.h"

namespace gauger::views {

std::string summary_html(const Summary& summary, const settings::Zone& zone);

}  // namespace gauger::views
