#include "cli/command.h"

namespace gauger::cli {

Command ledger_close_command() { return {"ledger close", "UNBUILT"}; }

}  // namespace gauger::cli
