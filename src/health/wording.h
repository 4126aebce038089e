#pragma once

#include <string>

#include "model/device.h"

namespace gauger::health {

inline constexpr std::string_view kResetAdvice = "Drain the device and reset it{reset}.";
inline constexpr std::string_view kRebootAdvice =
    "Drain the node and reboot it. If this comes again, check the card's seating, power and cooling.";

// `advice` with the vendor's own command in place of `{reset}`.
std::string for_vendor(std::string_view advice, const DeviceInfo& device);

// A reading without its fraction. One that is too large for the type is held at its limit.
std::int64_t whole(double reading);
std::string whole_text(double reading);

}  // namespace gauger::health
