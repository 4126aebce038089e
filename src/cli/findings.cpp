#include "cli/command.h"

namespace gauger::cli {

Command findings_command() { return {"findings", "UNBUILT"}; }

}  // namespace gauger::cli
