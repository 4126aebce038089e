#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gauger::owners {

// One device of one container, as HAMi's scheduler writes it.
struct HamiDevice {
  std::string uuid;
  // `Ascend910B3`, or `NVIDIA`.
  std::string word;
  std::int64_t memory_mib = 0;
  // 0 if none was asked for.
  std::int64_t core_percent = 0;

  bool operator==(const HamiDevice&) const = default;
};

// One list for each container, the init containers first. Those at the end that have no device may be missing.
using HamiDevices = std::vector<std::vector<HamiDevice>>;

// Reads a `-devices-allocated` or `-devices-to-allocate` annotation. Throws Error.
HamiDevices parse_hami_devices(std::string_view text);
std::string hami_text(const HamiDevices& containers);

}  // namespace gauger::owners
