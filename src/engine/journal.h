#pragma once

#include <map>
#include <tuple>

#include "model/postings.h"
#include "model/snapshot.h"

namespace gauger::engine {

// Devices that came, went, failed or recovered between two snapshots.
std::vector<Event> device_events(const Snapshot& before, const Snapshot& after);

// Lost, failed or no longer answering.
inline bool is_down(const Device& device) { return device.silent || device.readings.health == Health::kFailure; }

// Follows each process while it is on a device, and sums it up when it leaves.
class ProcessJournal {
 public:
  // `time` is the stretch that the snapshot stands for.
  void record(const Snapshot& snapshot, Interval time, Postings& postings);

 private:
  std::map<std::tuple<int, std::uint64_t, std::string>, ProcessSummary> present_;
};

}  // namespace gauger::engine
