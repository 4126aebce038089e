#include "cli/command.h"

namespace gauger::cli {

Command import_prometheus_command() { return {"import prometheus", "UNBUILT"}; }

}  // namespace gauger::cli
