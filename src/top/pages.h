#pragma once

#include "top/history.h"
#include "top/list.h"

// The pages that take the whole screen. They may be longer than it.
namespace gauger::top {

Lines help_page(int width);
// All that is known of a row, uncut, and its device's graphs.
Lines details_page(const History& history, const Subject& subject, Size size);

}  // namespace gauger::top
