#include "health/resets.h"

#include "health/rules.h"

namespace gauger::health {

void ResetSigns::recall(std::string_view rule) {
  was_lost_ = was_lost_ || rule == kLostRule;
  needed_reset_ = needed_reset_ || rule == kResetRequiredRule;
  needed_recovery_ = needed_recovery_ || rule == kRecoveryActionRule;
}

std::optional<std::string_view> ResetSigns::read(const Device& device, const Counters& counters) {
  std::optional<std::string_view> sign;
  const auto follow = [&](bool& was, bool is, bool is_over, std::string_view meaning) {
    if (was && is_over) sign = meaning;
    was = is || (was && !is_over);
  };

  if (counters[&Telemetry::ecc_single_volatile].fell() || counters[&Telemetry::ecc_double_volatile].fell()) {
    sign = "the device's error counts started again";
  }
  if (const auto& energy = device.readings.energy_millijoules) {
    if (energy < energy_) sign = "the device's energy counter started again";
    energy_ = energy;
  }
  const Figure& action = device.telemetry.recovery_action;
  const bool works = is_present(device) && !device.symptoms.reset_required;
  follow(needed_recovery_, action > 0.0, action == 0.0, "the driver asks for no recovery any more");
  follow(needed_reset_, device.symptoms.reset_required, works, "the device needs no reset any more");
  follow(was_lost_, device.symptoms.lost, works, "the device is back");
  return sign;
}

}  // namespace gauger::health
