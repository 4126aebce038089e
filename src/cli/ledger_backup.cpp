#include "cli/command.h"

namespace gauger::cli {

Command ledger_backup_command() { return {"ledger backup", "UNBUILT"}; }

}  // namespace gauger::cli
