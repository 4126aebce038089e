#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace gauger {

// What a driver says against a physical device, beside the figures. The health rules judge it.
struct Symptoms {
  // The NVSwitch fabric; kNone where there is none.
  enum class Fabric { kNone, kReady, kStarting, kNotStarted, kFailed };

  bool lost = false;
  bool reset_required = false;
  bool inforom_corrupt = false;
  // For another reason than "not supported".
  bool power_unreadable = false;
  Fabric fabric = Fabric::kNone;
  // In words, one for each bad part of its health mask.
  std::vector<std::string> fabric_faults;
  // DCMI's: 0 well, 1 minor, 2 major, 3 critical; and its error codes.
  std::optional<int> alarm_level;
  std::vector<unsigned> error_codes;

  bool operator==(const Symptoms&) const = default;
};

struct XidReport {
  Instant time;
  // Of the physical device.
  std::string device_uuid;
  int code = 0;
  // The MIG GPU instance.
  std::optional<int> instance;
  // These two come from the kernel's log.
  std::optional<int> pid;
  std::string text;
  // It was logged before we started. It may bear on health, but is no news.
  bool earlier = false;
};

}  // namespace gauger
