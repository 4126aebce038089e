#pragma once

#include "gang/round.h"

namespace gauger::gang {

// Every gang, by id, with the reasons and the holds of the last round. The cluster's cache is settled.
std::vector<GangStatus> standing_of_gangs(const Cluster& cluster, const Outcome& last);

}  // namespace gauger::gang
