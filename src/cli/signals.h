#pragma once

#include <csignal>
#include <functional>

namespace gauger::cli {

// While SIGCHLD is ignored, no child leaves a status. Gives it its default, and returns what the program inherited.
sighandler_t heed_children();

// For a server, before any thread starts: blocks the signals that stop it, and returns them.
sigset_t prepare_to_serve();
// Returns the one that came.
int wait_for_signal(const sigset_t& signals);

// For other commands, at any time: the first such signal calls `stop` on a thread of its own, and the second ends the
// program. Whatever `stop` refers to must last until the program leaves; a copy of a std::stop_source does.
void on_stop_signal(std::function<void()> stop);

}  // namespace gauger::cli
