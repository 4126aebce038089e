#include "base/log.h"

#include <cstdio>

#include "base/text.h"

namespace gauger {

void log_line(std::string_view message) { std::fprintf(stderr, "gauger: %s\n", printable(message).c_str()); }

}  // namespace gauger
