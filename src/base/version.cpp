#include "base/version.h"

namespace gauger {

std::string_view version() { return GAUGER_VERSION; }

}  // namespace gauger
