#pragma once

#include <set>

#include "base/file.h"

namespace gauger::cli {

// A process cannot tell a signal that was sent to it from one that was sent to its whole group. This idle member of
// our group can: it gets only the second kind. It is a shell, so that whoever signals gauger by name passes it over.
// It ends when we do.
class Witness {
 public:
  // One that cannot start sees nothing.
  Witness();

  // 0 if it could not start.
  int pid() const { return pid_; }
  // It can be read once a signal has been seen. -1 if the witness is gone.
  int descriptor() const { return line_.get(); }
  // The signals that it has had since it was last asked.
  std::multiset<int> ask();

 private:
  Descriptor line_;
  int pid_ = 0;
};

}  // namespace gauger::cli
