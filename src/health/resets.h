#pragma once

#include "health/counters.h"
#include "model/snapshot.h"

namespace gauger::health {

// Tells when one device has been reset. No driver says so; it shows in the readings.
class ResetSigns {
 public:
  // An earlier engine left an incident of this rule open.
  void recall(std::string_view rule);

  // What shows a reset since the last call, or nothing.
  std::optional<std::string_view> read(const Device& device, const Counters& counters);

 private:
  bool was_lost_ = false;
  bool needed_reset_ = false;
  bool needed_recovery_ = false;
  std::optional<std::uint64_t> energy_;
};

}  // namespace gauger::health
