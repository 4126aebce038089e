#pragma once

#include <string_view>
#include <vector>

#include "model/claim.h"

namespace gauger::imports {

// The accelerators among a Slurm job's resources, over all of its nodes.
struct Accelerators {
  std::vector<DeviceCount> devices;
  // Parts of GPUs that are not in `devices`, as their size is unknown.
  bool has_unsized_shards = false;
  bool has_mps = false;

  bool empty() const { return devices.empty() && !has_unsized_shards && !has_mps; }
};

// Turns slices of a MIG type, such as `a100_3g.20gb`, into their share of a GPU. Leaves other types as they are.
void scale_if_mig(DeviceCount& device);

// Reads AllocTRES: `cpu=8,gres/gpu:a100=2,gres/gpu=2`. `shards_per_gpu` is 0 if unknown. Throws Error.
Accelerators parse_tres(std::string_view list, int shards_per_gpu);

// Reads the AllocGRES of Slurm before 20.11: `gpu:2` or `gpu:v100:2`.
Accelerators parse_gres(std::string_view list, int shards_per_gpu);

}  // namespace gauger::imports
