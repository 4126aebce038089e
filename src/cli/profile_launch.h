#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace gauger::cli {

// Fills the place of a standard stream that is closed, so that no file of ours takes its number. A program that we
// start finds it closed still.
void hold_closed_streams();

// The command's process, which waits before `exec` until it is released. It is forked before we have changed anything
// or started a thread, so it inherits what we did. If we end first, so does it.
class Launch {
 public:
  // We become the parent of its orphans, and give up all that we inherited but standard error: a pipe then ends when
  // the command closes it. Throws an Error if there can be no new process.
  explicit Launch(std::vector<std::string> command);

  int pid() const { return pid_; }
  // The children that this process had before it became gauger, such as a shell's `>(tee log)`.
  const std::vector<int>& strangers() const { return strangers_; }
  // Returns 0 once the program runs, or else `exec`'s errno. The process then ends with 127 or 126, as in a shell.
  int release();

 private:
  std::vector<int> strangers_;
  Descriptor gate_;
  int pid_ = 0;
};

}  // namespace gauger::cli
