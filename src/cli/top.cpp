#include "cli/command.h"

namespace gauger::cli {

Command top_command() { return {"top"}; }

}  // namespace gauger::cli
