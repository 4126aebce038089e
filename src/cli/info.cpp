#include "cli/command.h"

namespace gauger::cli {

Command info_command() { return {"info"}; }

}  // namespace gauger::cli
