#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>

#include "sim/scenario/scene.h"

namespace gauger::sim {

struct Xid {
  std::string device_uuid;
  std::int64_t code = 0;
  std::optional<int> instance;
};

// The XIDs that one listener has yet to take. Called from any thread.
class XidQueue {
 public:
  // Past this many bursts, new ones are dropped.
  static constexpr std::size_t kLongest = 65'536;

  void listen_to(const Device& device);
  // Adds the fault's burst, for each device that it strikes and that is listened to.
  void add(const Fault& fault, const Scene& scene);
  std::optional<Xid> take(Duration patience);

 private:
  struct Burst {
    Xid xid;
    int left;
  };

  std::mutex mutex_;
  std::condition_variable added_;
  std::set<std::string> devices_;
  std::deque<Burst> bursts_;
};

// The XID faults that have come after `since` and by the time of `now`, in order, once for each time.
std::vector<const Fault*> xids_since(Duration since, const Scene& now);

}  // namespace gauger::sim
