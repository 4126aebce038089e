#pragma once

#include <array>

#include "profile/summary_columns.h"

// How a table's columns correspond to a sampler's, in both directions.
namespace gauger::profile {

struct RateColumn {
  std::string_view name;
  // The sampler's, without its level or device.
  std::string_view source;
  // The table's value over the sampler's.
  double scale = 1;
};

// Each name is the start of `_avg`, `_min`, `_max` and one for each device.
inline constexpr std::array<RateColumn, 3> kDeviceRates{{{"gpu_util", "utilization_ratio", 100},
                                                         {"gpu_band", "memory_busy_ratio", 100},
                                                         {"gpu_mem", "memory_bytes", 1 / kGibibyte}}};
inline constexpr std::array<RateColumn, 4> kIoRates{{{"io_read_count", "read_calls"},
                                                     {"io_write_count", "write_calls"},
                                                     {"io_read", "read_bytes"},
                                                     {"io_write", "written_bytes"}}};
inline constexpr std::array<RateColumn, 4> kNetworkRates{{{"net_bytes_sent", "network.sent_bytes"},
                                                          {"net_bytes_recv", "network.received_bytes"},
                                                          {"net_packets_sent", "network.sent_packets"},
                                                          {"net_packets_recv", "network.received_packets"}}};

inline std::string numbered(std::string_view name, std::size_t number) {
  return std::string(name).append("_").append(std::to_string(number));
}

// How many CPUs make 100%.
inline double cpus_in_full(const Description& description, Level level) {
  const double count =
      level == Level::kSystem ? description.system_cpus : static_cast<double>(description.affinity.size());
  const auto capacity = description.levels.find(level);
  if (count > 0 || capacity == description.levels.end()) return std::max(count, 1.0);
  // A file may give any figure, or none, and each CPU gets a column.
  constexpr double kMostCpusInLinux = 8192;
  return std::fmin(std::fmax(capacity->second.cpus, 1), kMostCpusInLinux);
}

}  // namespace gauger::profile
