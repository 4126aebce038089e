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
void read_processes(const Entry& list, const Places& places, Scenario& scenario);
void read_jobs(const Entry& list, const Places& places, Scenario& scenario);

}  // namespace gauger::sim
