#pragma once

#include "replay/comparison.h"
#include "settings/zone.h"

namespace gauger::replay {

std::string as_text(const Comparison& comparison, const settings::Zone& zone);
std::string as_html(const Comparison& comparison, const settings::Zone& zone);
std::string as_json(const Comparison& comparison, const settings::Zone& zone);

}  // namespace gauger::replay
