#include "engine/journal.h"

namespace gauger::engine {

std::vector<Event> device_events(const Snapshot& before, const Snapshot& after) {
  std::vector<Event> events;
  const auto tell = [&](const char* kind, const Device& device, std::string_view what) {
    std::string message = device.info.vendor + " device " + std::to_string(device.info.index);
    if (device.info.is_slice()) message += ", slice " + device.info.profile + ",";
    events.push_back({after.time, kind, device.info.uuid, message.append(" ").append(what)});
    events.back().device_index = device.info.index;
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

}  // namespace gauger::engine
