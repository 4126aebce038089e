#pragma once

#include <array>

#include "base/time.h"
#include "model/device.h"

namespace gauger {

// The part of a device that an incident is about.
enum class System { kDriver, kPcie, kNvlink, kMemory, kCompute, kInforom, kThermal, kPower };

inline constexpr std::array<std::string_view, 8> kSystemNames{"driver",  "pcie",    "nvlink",  "memory",
                                                              "compute", "inforom", "thermal", "power"};

// A device's health problem. A device has one for each rule and code.
struct Incident {
  // docs/health.md lists them.
  std::string rule;
  // An XID, or a DCMI error code.
  std::optional<std::int64_t> code;
  System system = System::kDriver;
  // A warning or a failure.
  Health severity = Health::kWarning;
  Instant since;
  Instant last_seen;
  // Each is one line: what was seen, what to do, and when it will clear.
  std::string evidence;
  std::string advice;
  std::string clears;
};

struct XidTally {
  int code = 0;
  std::uint64_t count = 0;
  Instant last;
  // What the code means, in a few words.
  std::string meaning;
};

}  // namespace gauger
