#pragma once

#include <optional>
#include <thread>

#include "profile/exit_watch.h"

namespace gauger::sampler {

// Tells when gauger-sampler is to end: at SIGTERM or SIGINT, with its parent, or with the reader of `output`. If this
// still exists some seconds later, as when the reader takes no more lines, it ends the process. There is one at a time.
class Ending {
 public:
  explicit Ending(int output);
  ~Ending();

  // It can be read from then on.
  int descriptor() const { return due_.descriptor(); }

 private:
  void watch(int output) const;

  profile::Bell due_;
  profile::Bell over_;
  std::optional<profile::ExitWatch> parent_;
  std::jthread thread_;
};

}  // namespace gauger::sampler
