#include "cli/command.h"

namespace gauger::cli {

Command health_command() { return {"health"}; }

}  // namespace gauger::cli
