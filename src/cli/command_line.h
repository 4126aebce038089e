#pragma once

#include <span>

#include "cli/command.h"

namespace gauger::cli {

// Runs the command that `words` name, or prints the help or the version. Returns the exit status.
// Groups come before their commands in `commands`.
int run_command_line(const std::vector<Command>& commands, std::span<char*> words);

}  // namespace gauger::cli
