#include "base/log.h"

// A libgauger has this layer whole, so the linker takes this in place of base's. A library must not print.
void gauger::log_line(std::string_view /*message*/) {}
