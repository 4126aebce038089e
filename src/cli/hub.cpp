#include "cli/command.h"

namespace gauger::cli {

Command hub_command() { return {"hub", "UNBUILT"}; }

}  // namespace gauger::cli
