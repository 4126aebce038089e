#pragma once

#include "profile/summary_excerpt.h"

namespace gauger::profile {

// Whether `known` falls short of `whole`, both in seconds, by enough to tell the user.
bool lacks_time(const Excerpt& node, double known, double whole);

// Says what the summary's figures lack.
void add_notes(Summary& summary, const std::vector<Excerpt>& nodes, const std::vector<Window>& windows);

}  // namespace gauger::profile
