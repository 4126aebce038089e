#include "cli/command.h"

namespace gauger::cli {

Command status_command() { return {"status"}; }

}  // namespace gauger::cli
