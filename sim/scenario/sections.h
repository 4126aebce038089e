#pragma once

#include <map>

#include "sim/scenario/entry.h"
#include "sim/scenario/scenario.h"

// The readers of a scenario file's sections. Each adds to `scenario`.
namespace gauger::sim {

// Devices and slices by name and by UUID.
class Places {
 public:
  void add(const Entry& source, const std::string& name, Place place);
  Place find(const Entry& name) const;

 private:
  std::map<std::string, Place> places_;
};

Places read_devices(const Entry& list, Scenario& scenario);
std::vector<Counter> read_counters(const Entry& device);
// All but its NVLinks, which are read when every device has a name.
Gpu read_gpu(const Entry& entry, const Device& device, const std::string& seed);
void read_nvlinks(const std::vector<Entry>& devices, const Places& places, Scenario& scenario);
void read_faults(const Entry& list, const Places& places, Scenario& scenario);
void read_processes(const Entry& list, const Places& places, Scenario& scenario);
void read_jobs(const Entry& list, const Places& places, Scenario& scenario);

}  // namespace gauger::sim
