#pragma once

#include <optional>
#include <string>

#include "base/time.h"

namespace gauger::cli {

// Tells on standard error how a long task is going: on one line of a terminal, or else now and then on a new line.
// A short task shows nothing.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  // Wipes the line.
  ~ProgressLine();

  void show(const std::string& done, std::optional<double> fraction);

 private:
  bool on_terminal_;
  bool is_drawn_ = false;
  Duration due_;
};

}  // namespace gauger::cli
