#pragma once

#include <map>
#include <tuple>

#include "engine/process_tally.h"
#include "model/postings.h"

namespace gauger::engine {

// Follows each process while it is on a device, and sums it up when it leaves.
class ProcessJournal {
 public:
  // These two are kept for the next `record`. The energy is what the books gave that run on that physical device.
  void note_xids(const Snapshot& snapshot);
  void note_energy(const std::string& run_key, const std::string& device_uuid, Int128 millijoules);

  // `snapshot` stands for `time`, at whose start `before` was taken.
  void record(const Snapshot& before, const Snapshot& snapshot, Interval time, Postings& postings);

  // So far. `newest` may have it on a device where nothing of it has been recorded yet.
  std::vector<ProcessSummary> present(int pid, const Snapshot& newest) const;

 private:
  // The PID, the start in ticks, and the device.
  using Key = std::tuple<int, std::uint64_t, std::string>;
  struct Stay {
    ProcessSummary summary;
    ProcessTally tally;
    std::string physical_uuid;
    std::optional<int> instance;
  };

  void record_family(std::span<const Device> family, const Device* before, Interval time);
  void charge_xids(Stay& stay) const;

  std::map<Key, Stay> present_;
  // By physical device and GPU instance.
  std::map<std::pair<std::string, std::optional<int>>, std::vector<Seconds>> xid_times_;
  std::map<std::pair<std::string, std::string>, Int128> energy_;
};

// Of the stays of processes that had one PID, those of the last, each once and in order of device and time.
std::vector<ProcessSummary> of_last_process(std::vector<ProcessSummary> stays);

}  // namespace gauger::engine
