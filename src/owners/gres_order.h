#pragma once

#include "owners/grants.h"

namespace gauger::owners {

// One position in a node's list of GPUs or NPUs.
struct Slot {
  // Null if no driver reports it.
  const DeviceInfo* device = nullptr;
  // Its first device file, for messages.
  std::string file;
};

// The node's devices of the resource `name`, in the order in which slurmd numbers them. Throws Error if unsure.
std::vector<Slot> slots_of(const std::string& name, const GresLayout& layout, const std::vector<DeviceInfo>& devices);

// The device that these files open; null if no driver reports exactly one.
const DeviceInfo* device_behind(const std::vector<std::string>& files, const GresLayout& layout,
                                const std::vector<DeviceInfo>& devices);

// The `3g.` of a MIG type such as `a100_3g.20gb`; empty for other types. The memory is left out, since Slurm and the
// driver round it differently.
std::string mig_size_of(std::string_view type);

}  // namespace gauger::owners
