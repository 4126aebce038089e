#include "engine/journal.h"

#include <cmath>

namespace gauger::engine {

std::vector<Event> device_events(const Snapshot& before, const Snapshot& after) {
  std::vector<Event> events;
  const auto tell = [&](const char* kind, const Device& device, std::string_view what) {
    std::string message = device.info.vendor + " device " + std::to_string(device.info.index);
    if (device.info.is_slice()) message += ", slice " + device.info.profile + ",";
    events.push_back({after.time, kind, device.info.uuid, message.append(" ").append(what)});
  };
  for (const Device& device : after.devices) {
    const Device* earlier = find_device(before, device.info.uuid);
    if (earlier == nullptr) {
      tell("device_added", device, "has appeared");
    } else if (is_down(device) && !is_down(*earlier)) {
      tell("device_down", device, device.silent ? "has stopped answering" : "is lost or has failed");
    } else if (!is_down(device) && is_down(*earlier)) {
      tell("device_up", device, "is back");
    }
  }
  for (const Device& device : before.devices) {
    if (find_device(after, device.info.uuid) == nullptr) tell("device_removed", device, "has gone");
  }
  return events;
}

void ProcessJournal::record(const Snapshot& snapshot, Interval time, Postings& postings) {
  for (const Device& device : snapshot.devices) {
    for (const Process& process : device.processes) {
      if (process.role == Process::Role::kHelper) continue;
      const auto [place, is_new] = present_.try_emplace({process.pid, process.start_ticks, device.info.uuid});
      ProcessSummary& summary = place->second;
      if (is_new) {
        summary = {.pid = process.pid, .device_uuid = device.info.uuid, .seen = time};
        if (process.started) summary.seen.from = std::clamp(to_seconds(*process.started), time.from, time.to);
      }
      summary.name = process.name;
      summary.run_key = process.run_key;
      summary.seen.to = time.to;
      summary.peak_memory_bytes =
          std::max(summary.peak_memory_bytes, std::optional<std::int64_t>(process.memory_bytes));
      if (process.utilization_ratio) {
        const Share use = std::llround(*process.utilization_ratio * static_cast<double>(device.info.fraction));
        summary.used = summary.used.value_or(0) + Int128{use} * time.within(summary.seen).length();
      }
    }
  }
  std::erase_if(present_, [&](const auto& entry) {
    const bool has_left = entry.second.seen.to < time.to;
    if (has_left && postings.processes.size() < kMostRecords) postings.processes.push_back(entry.second);
    return has_left;
  });
}

}  // namespace gauger::engine
