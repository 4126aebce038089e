#include "cli/command.h"

namespace gauger::cli {

Command dmon_command() { return {"dmon"}; }

}  // namespace gauger::cli
