#include <cmath>
#include <cstdio>

#include "health/checks.h"
#include "health/wording.h"

namespace gauger::health::checks {
namespace {

// "the clocks were held down by heat for 12s of the last 1m".
std::string held_down(std::string_view cause, const Rise& rise) {
  // The counter is not read at the very moment of its sample, so it can rise by more than the time between two.
  const Duration time = std::min(Duration{whole(std::ceil(rise.amount / 1e6))}, rise.over);
  return std::string("the clocks were held down by ").append(cause) + " for " + format_duration(time) +
         " of the last " + format_duration(rise.over);
}

// A symptom that is absent is known to be so only if the device gave full answers.
Verdict well_if_answering(const Device& device) {
  return is_present(device) && !device.symptoms.reset_required && !device.warming_up ? well() : std::nullopt;
}

std::string hexadecimal(unsigned code) {
  std::array<char, sizeof("0x12345678")> text{};
  std::snprintf(text.data(), text.size(), "0x%08X", code);
  return text.data();
}

}  // namespace

Verdict lost(const Subject& subject) {
  const Device& device = subject.device;
  if (!device.symptoms.lost) return is_present(device) ? well() : std::nullopt;
  const std::string& address = device.info.pci_bus_id;
  return fail("the driver can no longer reach the device" + (address.empty() ? "" : " at " + address));
}

Verdict silent(const Subject& subject) {
  const Device& device = subject.device;
  if (!device.silent) return device.sample_age ? well() : std::nullopt;
  if (!device.sample_age) return fail("the driver has never answered for the device");
  return fail("the driver has not answered for the device for " + format_duration(*device.sample_age));
}

Verdict reset_required(const Subject& subject) {
  if (subject.device.symptoms.reset_required) return fail("the driver refuses calls until the device is reset");
  return is_present(subject.device) ? well() : std::nullopt;
}

Verdict recovery_action(const Subject& subject) {
  if (!subject.figures.recovery_action) return std::nullopt;
  const std::int64_t action = whole(*subject.figures.recovery_action);
  const auto asks = [&](const char* what) {
    return std::string("the driver asks for ") + what + " (recovery action " + std::to_string(action) + ")";
  };
  switch (action) {
    case 0:
      return well();
    case 1:
      return fail(asks("a reset"));
    case 2:
    case 7:
      return fail(asks("a reboot of the node"), "Drain the node and reboot it.");
    case 3:
      return warn(asks("peer-to-peer traffic to stop"), "Stop the jobs that use the device together with others.");
    case 4:
      return fail(asks("a drain and a reset"));
    case 5:
      return warn(asks("its IMEX domain to be recovered"), "See what `nvidia-imex-ctl -N` says of the domain.");
    case 6:
      return fail(asks("a reset of its PCIe bus"), "Drain the device, and reset its bus or reboot the node.");
    default:
      return warn(asks("something that gauger does not know"),
                  "See what `nvidia-smi -q` gives as the recovery action.");
  }
}

Verdict alarm(const Subject& subject) {
  const std::optional<int>& level = subject.device.symptoms.alarm_level;
  if (!level) return std::nullopt;
  if (*level <= 0) return well();
  const char* name = *level == 1 ? "minor" : *level == 2 ? "major" : "critical";
  std::string evidence = std::string("the driver raises a ") + name + " alarm (level " + std::to_string(*level) + ")";
  return *level == 1 ? warn(std::move(evidence), "See what `npu-smi info -t health` says. Jobs can go on.")
                     : fail(std::move(evidence));
}

// DCMI gives no severity for a code, so the alarm level alone can fail a chip.
Verdict error_code(const Subject& subject) {
  const Symptoms& symptoms = subject.device.symptoms;
  if (symptoms.error_codes.empty() && !symptoms.alarm_level) return std::nullopt;
  std::vector<Finding> findings;
  findings.reserve(symptoms.error_codes.size());
  for (const unsigned code : symptoms.error_codes) {
    findings.push_back({Health::kWarning, "the driver reports error code " + hexadecimal(code), code});
  }
  return findings;
}

Verdict inforom(const Subject& subject) {
  if (subject.device.symptoms.inforom_corrupt) return warn("the InfoROM fails its checksum");
  return well_if_answering(subject.device);
}

Verdict thermal_slowdown(const Subject& subject) {
  const auto rise = subject.counters[&Telemetry::thermal_violation_nanoseconds].rise();
  if (!rise) return std::nullopt;
  if (rise->amount == 0) return well();
  const Figure& degrees = subject.device.readings.temperature_celsius;
  return warn(held_down("heat", *rise) + (degrees ? ", now at " + whole_text(*degrees) + " C" : ""));
}

Verdict power_cap(const Subject& subject) {
  const auto rise = subject.counters[&Telemetry::power_violation_nanoseconds].rise();
  if (!rise) return std::nullopt;
  if (rise->amount == 0) return well();
  const Figure& cap = subject.figures.power_limit_watts;
  return warn(held_down(cap ? "the power cap of " + whole_text(*cap) + " W" : "the power cap", *rise));
}

Verdict power_unreadable(const Subject& subject) {
  // A device that waits for a reset refuses this call with all the others.
  if (subject.device.symptoms.reset_required) return std::nullopt;
  if (subject.device.symptoms.power_unreadable) return warn("the driver fails to read the device's power");
  return well_if_answering(subject.device);
}

}  // namespace gauger::health::checks
