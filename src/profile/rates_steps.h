#pragma once

#include "profile/recording.h"

namespace gauger::profile {

// The stretches of time, one after another, that get a row each in a table of these nodes. Each ends inside `window`
// or at its end. None is so short that a rate over it would be noise, and a gap is one of its own.
std::vector<Window> steps_of(const std::vector<const Recording*>& nodes, Window window);

// For each step, whether the node has rows for most of it.
std::vector<bool> presence_of(const Recording& node, const std::vector<Window>& steps);

}  // namespace gauger::profile
