#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "devices/driver.h"
#include "devices/worker.h"

namespace gauger::devices {

// The XIDs in /dev/kmsg, or in a plain file of its records that is appended to.
class KernelLog {
 public:
  // What the log holds now is `earlier`.
  explicit KernelLog(std::filesystem::path path);
  ~KernelLog();

  // Adds its status to `sample` and marks the GPUs that it covers, and adds their new XIDs to `heard`. It never waits.
  void add_to(Sample& sample, std::vector<HeardXid>& heard, Duration uptime);

 private:
  class Reader;

  void open();
  void name_gpus(std::vector<HeardXid>& heard);

  std::filesystem::path path_;
  std::chrono::steady_clock::time_point started_at_ = std::chrono::steady_clock::now();
  // Null while the log cannot be read, for the reason in `status_`.
  std::shared_ptr<Reader> reader_;
  CollectorStatus status_{"kernel_log"};
  std::optional<Duration> next_attempt_;
  // Empties the kernel's ring as it fills, so that a burst does not overrun it between two samples.
  std::unique_ptr<Worker> follower_;
  std::map<std::uint64_t, std::string> uuids_by_address_;
  // Of GPUs that have not said who they are yet, with when each was read.
  std::vector<std::pair<HeardXid, std::chrono::steady_clock::time_point>> unclaimed_;
};

}  // namespace gauger::devices
