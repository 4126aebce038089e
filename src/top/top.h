#pragma once

#include "engine/source.h"
#include "settings/zone.h"

namespace gauger::top {

// Shows `source` in the terminal until the user quits. Only a failure of the first snapshot is thrown.
void show(const std::shared_ptr<engine::Source>& source, Duration interval, const settings::Zone& zone);

}  // namespace gauger::top
