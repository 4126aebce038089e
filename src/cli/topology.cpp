#include "cli/command.h"

namespace gauger::cli {

Command topology_command() { return {"topology"}; }

}  // namespace gauger::cli
