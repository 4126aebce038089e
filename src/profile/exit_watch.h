#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "base/file.h"
#include "devices/worker.h"

namespace gauger::profile {

// A descriptor that can be read from when it has been rung until it is cleared. Any thread may ring it.
class Bell {
 public:
  Bell();

  int descriptor() const { return event_.get(); }
  // Safe in a signal's handler.
  void ring() const;
  void clear() const;

 private:
  Descriptor event_;
};

// A descriptor that can be read once a process, which need not be our child, has ended with all its threads.
class ExitWatch {
 public:
  explicit ExitWatch(int pid, const std::filesystem::path& proc_root = "/proc");
  ~ExitWatch() { stop_.request_stop(); }

  int descriptor() const { return bell_ ? bell_->descriptor() : process_.get(); }

 private:
  Descriptor process_;
  // Without a pidfd, as before Linux 5.3, a thread looks.
  std::shared_ptr<Bell> bell_;
  std::unique_ptr<devices::Worker> worker_;
  std::stop_source stop_;
};

}  // namespace gauger::profile
