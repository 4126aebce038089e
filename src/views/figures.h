#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/amounts.h"

// Figures for people. What is not nothing is never rounded to it.
namespace gauger::views {

inline constexpr std::string_view kUnknown = "N/A";
inline constexpr std::string_view kSimulatedBanner = "SIMULATED: these devices and their work are made up.\n";

// With grouped thousands and two decimals, or four below 0.1.
std::string decimal(std::optional<double> number);
std::string hours(DeviceTime time);
std::string percent(std::optional<double> ratio);
std::string size(std::optional<std::uint64_t> bytes);
// A whole number and its unit.
std::string measure(std::optional<double> number, std::string_view unit);
std::string name_or_unknown(std::string_view name);

}  // namespace gauger::views
