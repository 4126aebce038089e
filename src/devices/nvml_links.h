#pragma once

#include "devices/nvml_visit.h"

namespace gauger::devices::nvml {

struct NvLink {
  enum class State { kUnknown, kInactive, kActive };

  State state = State::kUnknown;
  // These three are remembered while the link is down.
  bool seen_active = false;
  bool to_switch = false;
  std::optional<std::uint64_t> far_address;
};

// One GPU's NVLinks.
struct Wiring {
  std::vector<NvLink> links;
  // Active links to NVSwitches.
  int switch_links = 0;
};

void read_wiring(Visit& visit, Device gpu, Wiring& wiring);

// The counters that the driver keeps for each link, summed; of the bit error rates, the worst.
void read_link_errors(Visit& visit, Device gpu, const Wiring& wiring, Telemetry& telemetry);

// Sets `fabric` and `fabric_faults`.
void read_fabric(Visit& visit, Device gpu, Symptoms& symptoms);

}  // namespace gauger::devices::nvml
