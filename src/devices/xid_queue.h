#pragma once

#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "model/symptoms.h"

namespace gauger::devices {

// An XID as one source tells of it. The report has no time yet, as the threads that listen have no Clock.
struct HeardXid {
  // From the fullest to the barest. kFallenLine is "fallen off the bus" without a number.
  enum Source { kXidLine, kFallenLine, kEvent, kSourceCount };

  Source source = kEvent;
  std::chrono::steady_clock::time_point at = std::chrono::steady_clock::now();
  XidReport report;
  // The kernel's log gives this in place of a UUID.
  std::uint64_t pci_address = 0;
};

// Keeps one source's XIDs from one sample to the next. Called from any thread.
class XidQueue {
 public:
  static constexpr std::size_t kLimit = 65'536;

  void push(HeardXid xid) {
    const std::lock_guard lock(mutex_);
    if (xids_.size() < kLimit) {
      xids_.push_back(std::move(xid));
    } else {
      ++dropped_;
    }
  }

  std::vector<HeardXid> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(xids_, {});
  }

  std::uint64_t dropped() const { return dropped_; }

 private:
  std::mutex mutex_;
  std::vector<HeardXid> xids_;
  std::atomic<std::uint64_t> dropped_{0};
};

}  // namespace gauger::devices
