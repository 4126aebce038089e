#pragma once

#include <exception>
#include <string>

#include "base/log.h"

namespace gauger::plugin {

// For work that is tried again and again: logs a failure when it is new, and when it is over.
class Complaint {
 public:
  // Whether `work` went without an exception. `task` is like "register with the kubelet".
  bool attempt(const std::string& task, const auto& work) {
    try {
      work();
    } catch (const std::exception& error) {
      if (cause_ != error.what()) log_line("cannot " + task + " yet: " + error.what());
      cause_ = error.what();
      return false;
    }
    if (!cause_.empty()) log_line("can " + task + " now");
    cause_.clear();
    return true;
  }

 private:
  std::string cause_;
};

}  // namespace gauger::plugin
