#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>

#include "model/sample.h"

// What sysfs knows of any PCI device, for the vendors whose drivers do not tell it.
namespace gauger::devices {

struct PciPlace {
  // From its host bridge down to itself, as in /sys/devices; empty if that is unknown.
  std::vector<std::string> chain;
  // The kernel's, which is -1 on a machine without NUMA.
  std::optional<int> numa_node;
  // Chips that the driver puts on one card have the same number.
  std::optional<int> board;
};

Path path_between(const PciPlace& one, const PciPlace& other);

class PciDevice {
 public:
  PciDevice() = default;
  // Reads all that does not change. Nothing is known if `sys_root` or `bus_id` is empty.
  PciDevice(const std::filesystem::path& sys_root, const std::string& bus_id);

  const PciPlace& place() const { return place_; }
  void add_facts(Facts& facts) const;
  // The link trains down when it is idle or faulty, so it is read again each minute.
  void add_link(Duration uptime, Telemetry& telemetry);
  // It is still listed, but its registers read as all ones.
  bool has_left_the_bus() const;

 private:
  std::filesystem::path folder_;
  PciPlace place_;
  Facts facts_;
  Duration next_look_ = Duration::min();
  std::optional<int> generation_;
  std::optional<int> width_;
};

// Where one vendor's devices are, by their bus ids or other lasting keys. Called from any thread.
class PciMap {
 public:
  void put(const std::string& key, std::string uuid, PciPlace place);
  void remove(const std::string& key);
  // Empty if there is no such device.
  std::string uuid_of(const std::string& key) const;
  std::size_t size() const;
  // To each of the others of which something is known. `direct_links_to` is given the other's key.
  std::vector<Link> links_of(const std::string& key,
                             const std::function<int(const std::string&)>& direct_links_to = {}) const;

 private:
  struct Entry {
    std::string uuid;
    PciPlace place;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace gauger::devices
