#pragma once

#include "model/snapshot.h"

namespace gauger::compat {

// The page of HAMi's vNPU monitor, for the Ascend chips. docs/hami-metrics.md lists its series.
std::string hami_metrics_page(const Snapshot& snapshot);

}  // namespace gauger::compat
