#pragma once

#include <mutex>
#include <set>

#include "devices/nvml_topology.h"

namespace gauger::devices::nvml {

// What the driver, its probes and their threads share, for as long as any of them lives.
struct Context {
  explicit Context(const Library& library) : api{library} {}

  const Api api;
  ErrorCount errors{0};
  XidQueue xids;
  Roster roster;

  // Guards the rest.
  std::mutex mutex;
  std::string driver_version;
  // Indexes shift when a GPU comes or goes, so a new probe may find a GPU that already has one.
  std::set<std::string> probed_uuids;
};

}  // namespace gauger::devices::nvml
