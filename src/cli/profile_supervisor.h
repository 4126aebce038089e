#pragma once

#include <sys/resource.h>
#include <sys/signalfd.h>

#include "cli/profile_launch.h"
#include "cli/profile_witness.h"

namespace gauger::cli {

// The kernel's own account of the command, of the orphans that ended before it, and of all that those waited for.
struct Usage {
  double cpu_seconds = 0;
  // Of the largest one process.
  double peak_rss_bytes = 0;
  double read_bytes = 0;
  double written_bytes = 0;
};

struct Ending {
  // As a shell has it.
  int exit_code = 0;
  // The one that ended the command, or 0.
  int signal = 0;
  // It ended by a SIGINT that its whole group had, as at Ctrl-C.
  bool was_interrupted = false;
  // The errno of a program that could not be run, or 0.
  int launch_failure = 0;
  double wall_seconds = 0;
  Usage usage;
};

// Stands in for the command before whoever started us: it passes signals on, and stops when the command does.
// It belongs to the main thread, and waits for no other thread's children.
class Supervisor {
 public:
  // Throws an Error if signals cannot be watched.
  explicit Supervisor(std::vector<std::string> command);

  // Our children that are not the command's.
  std::vector<int> bystanders() const;
  // Runs the command to its end. Signals stay blocked afterwards, so a second Ctrl-C does not cost the summary.
  Ending run();

 private:
  // True once the command has ended.
  bool reap();
  void pass_on(const std::vector<signalfd_siginfo>& signals);
  void pass_on(const signalfd_siginfo& signal, bool group_had_it);
  void follow_stop();

  Launch launch_;
  Witness witness_;
  Descriptor signals_;
  Descriptor terminal_;
  // What the witness has seen, and we have not read yet.
  std::multiset<int> sent_to_group_;
  bool group_was_interrupted_ = false;
  bool is_asked_to_stop_ = false;
  // The signal by which the command is stopped, or 0.
  int stopped_by_ = 0;
  Ending ending_;
};

// Leaves with the command's status.
[[noreturn]] void leave_like(const Ending& ending);

}  // namespace gauger::cli
