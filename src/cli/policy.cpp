#include "cli/command.h"

namespace gauger::cli {

Command policy_command() { return {"policy"}; }

}  // namespace gauger::cli
