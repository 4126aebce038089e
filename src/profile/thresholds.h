#pragma once

namespace gauger::profile {

// docs/verdicts.md explains each. The first seven have JUmPER's names.
struct Thresholds {
  double cpu_ratio = 0.7;
  double memory_ratio = 0.8;
  double gpu_util_ratio = 0.8;
  double gpu_memory_ratio = 0.8;
  double gpu_alloc_min_mem_gb = 0.1;
  // In percent.
  double gpu_util_idle_threshold = 5;
  double gpu_alloc_min_fraction = 0.5;
};

}  // namespace gauger::profile
