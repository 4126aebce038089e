#include "cli/command.h"

namespace gauger::cli {

Command ledger_merge_command() { return {"ledger merge", "UNBUILT"}; }

}  // namespace gauger::cli
