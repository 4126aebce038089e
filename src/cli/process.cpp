#include "cli/command.h"

namespace gauger::cli {

Command process_command() { return {"process"}; }

}  // namespace gauger::cli
