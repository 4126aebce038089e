#pragma once

#include <algorithm>
#include <vector>

#include "model/snapshot.h"

namespace gauger::engine {

// A process on a device, and the run that it belongs to. `process.utilization_ratio` is still the driver's figure.
struct Occupant {
  Process* process = nullptr;
  const Run* run = nullptr;
};

// Who has a claim on one device, and who is on it.
struct Occupancy {
  // The scheduler's, with `run`, `granted`, `source` and `since`.
  std::vector<Tenant> holders;
  std::vector<Occupant> occupants;
  // False if the driver would not say, and `occupants` are those last seen there that still live.
  bool listed = true;
  std::optional<double> utilization_ratio;

  // Whoever is not among `occupants` is not there.
  bool is_complete() const {
    return listed && std::ranges::none_of(occupants, [](const Occupant& one) {
             return one.process->role == Process::Role::kUnattributed;
           });
  }
};

// The rules of shares and use on one device. Gives each process its part of the device's utilisation too.
std::vector<Tenant> settle_tenancy(Occupancy occupancy);

}  // namespace gauger::engine
