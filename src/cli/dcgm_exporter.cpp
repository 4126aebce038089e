#include "cli/command.h"

namespace gauger::cli {

int run_dcgm_exporter(std::span<char*> /*words*/) { return 2; }

}  // namespace gauger::cli
