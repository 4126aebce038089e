#pragma once

#include "top/screen.h"

// The first lines of the screen and its last.
namespace gauger::top {

// The node's summary, and then whatever makes its figures old or partial.
Lines header(const Scene& scene, const View& view, int width);
// The keys, or the filter that is being typed.
Line footer(const View& view, int width);

}  // namespace gauger::top
