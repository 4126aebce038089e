#pragma once

#include "base/file.h"
#include "base/subprocess.h"

namespace gauger {

// A program that serves this one while it runs. Its standard input and error are a socket that we hold, and it is
// to end when that closes. It has a session of its own, so the terminal's signals are for us alone.
class Companion {
 public:
  // Throws an Error if it cannot start.
  explicit Companion(const Invocation& invocation);
  Companion(const Companion&) = delete;
  // Waits a moment for its end.
  ~Companion();

  // The last of what it writes until it shuts its side or ends. Throws an Error if that takes longer than the timeout.
  std::string greeting();

 private:
  std::string name_;
  std::optional<Duration> timeout_;
  Descriptor line_;
  int pid_ = 0;
};

}  // namespace gauger
