#pragma once

#include <sys/types.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>

#include "base/time.h"
#include "devices/amd_kfd.h"

namespace gauger::devices::amd {

struct OpenFile {
  int pid = 0;
  int descriptor = 0;
  dev_t device = 0;
};

// Who may be using the cards.
struct Roll {
  // By PID.
  std::vector<OpenFile> open_files;
  KfdProcesses kfd;
};

// Walks /proc for all cards. It asks no card anything, so one that hangs cannot hold it up. Called from any thread.
class Census {
 public:
  // A process that opens a card late in its life is found within this time, or at once if it uses ROCm.
  static constexpr Duration kLongestBetweenLooks = std::chrono::seconds{10};

  Census(std::filesystem::path sys_root, std::filesystem::path proc_root)
      : sys_root_(std::move(sys_root)), proc_root_(std::move(proc_root)) {}

  // The numbers of a card's files in /dev/dri, whose names may be others in a container.
  void look_for(const std::vector<dev_t>& devices);
  // Walks now, for the cards' next reading.
  void take();
  // Walks again if the caller has had the newest roll, so the first card of a tick walks for the rest.
  std::shared_ptr<const Roll> roll_after(const std::shared_ptr<const Roll>& last, Duration uptime);
  // The kernel keeps some process's open files from us.
  bool is_refused() const { return refused_; }

 private:
  struct Known {
    // When it was first listed, and when its files are next gone through.
    Duration since{};
    Duration due{};
    std::uint64_t listed_in = 0;
    bool uses_kfd = false;
    bool refused = false;
    std::vector<OpenFile> files;
  };

  void walk();
  void look_into(int pid, Known& known) const;

  const std::filesystem::path sys_root_;
  const std::filesystem::path proc_root_;
  std::atomic<bool> refused_{false};
  std::mutex mutex_;
  std::set<dev_t> devices_;
  std::optional<Duration> origin_;
  // Since the first reading.
  Duration now_{};
  std::uint64_t walks_ = 0;
  std::unordered_map<int, Known> known_;
  std::shared_ptr<const Roll> roll_;
};

}  // namespace gauger::devices::amd
