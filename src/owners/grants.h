#pragma once

#include "model/allocation.h"
#include "owners/gres.h"
#include "owners/gres_conf.h"

namespace gauger::owners {

// All that decides which device a Slurm index stands for.
struct GresLayout {
  // The node's resources as the controller lists them.
  std::vector<Gres> configured;
  GresConf conf;
  std::map<int, MigInstance> mig_minors;
};

// The devices behind what a job holds on this node. Throws an Error that says why, if that is not certain.
std::vector<Grant> grants_for(const std::vector<Gres>& held, const GresLayout& layout,
                              const std::vector<DeviceInfo>& devices);

}  // namespace gauger::owners
