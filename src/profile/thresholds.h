#pragma once

#include <array>
#include <string_view>

namespace gauger::profile {

// docs/verdicts.md explains each. The first seven have JUmPER's names.
struct Thresholds {
  double cpu_ratio = 0.7;
  double memory_ratio = 0.8;
  double gpu_util_ratio = 0.8;
  double gpu_memory_ratio = 0.8;
  double gpu_alloc_min_mem_gb = 0.1;
  double gpu_util_idle_threshold = 0.05;
  double gpu_alloc_min_fraction = 0.5;

  double min_seconds = 0.5;
  double min_fraction = 0.5;
  double one_thread_ratio = 0.8;
  double io_min_mb_per_second = 10;
  double io_burst_mb_per_second = 50;
  double io_min_calls_per_second = 50;
  double gpu_starved_ratio = 0.6;
  double throttled_ratio = 0.2;
  double uneven_ratio = 0.3;
};

// As a setting, whose value is from 0 to `highest`.
struct Threshold {
  std::string_view name;
  double Thresholds::* member;
  double highest;
};

inline constexpr auto kThresholds = std::to_array<Threshold>({
    {"cpu_ratio", &Thresholds::cpu_ratio, 1},
    {"memory_ratio", &Thresholds::memory_ratio, 1},
    {"gpu_util_ratio", &Thresholds::gpu_util_ratio, 1},
    {"gpu_memory_ratio", &Thresholds::gpu_memory_ratio, 1},
    {"gpu_alloc_min_mem_gb", &Thresholds::gpu_alloc_min_mem_gb, 10'000},
    {"gpu_util_idle_threshold", &Thresholds::gpu_util_idle_threshold, 1},
    {"gpu_alloc_min_fraction", &Thresholds::gpu_alloc_min_fraction, 1},
    {"min_seconds", &Thresholds::min_seconds, 86'400},
    {"min_fraction", &Thresholds::min_fraction, 1},
    {"one_thread_ratio", &Thresholds::one_thread_ratio, 1},
    {"io_min_mb_per_second", &Thresholds::io_min_mb_per_second, 1'000'000},
    {"io_burst_mb_per_second", &Thresholds::io_burst_mb_per_second, 1'000'000},
    {"io_min_calls_per_second", &Thresholds::io_min_calls_per_second, 100'000'000},
    {"gpu_starved_ratio", &Thresholds::gpu_starved_ratio, 1},
    {"throttled_ratio", &Thresholds::throttled_ratio, 1},
    {"uneven_ratio", &Thresholds::uneven_ratio, 1},
});
static_assert(sizeof(Thresholds) == kThresholds.size() * sizeof(double), "every threshold is a setting");

}  // namespace gauger::profile
