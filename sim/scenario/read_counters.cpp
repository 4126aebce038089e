#include "base/text.h"
#include "sim/scenario/sections.h"

namespace gauger::sim {
namespace {

constexpr double kLargestValue = 1e18;
// Each retired page is an entry in a list.
constexpr double kMostPages = 4096;

Entry::Reader reader_of(std::string_view name) {
  if (name.ends_with("_ratio") || name.ends_with("_error_rate"))
    return [](const Entry& value) { return value.number(0, 1); };
  if (name.ends_with("_bytes") || name.ends_with("_bytes_per_second")) {
    return [](const Entry& value) {
      return parse_number<double>(value.text()) ? value.number(0, kLargestValue) : static_cast<double>(value.bytes());
    };
  }
  if (name.starts_with("retired_pages_")) return [](const Entry& value) { return value.number(0, kMostPages); };
  if (name.ends_with("_pending") || name == "remap_failed" || name == "memory_unrepairable" ||
      name == "vgpu_licensed") {
    return [](const Entry& value) { return static_cast<double>(value.choice({"0", "1", "false", "true"}) % 2); };
  }
  return [](const Entry& value) { return value.number(0, kLargestValue); };
}

}  // namespace

std::vector<Counter> read_counters(const Entry& device) {
  std::vector<Counter> counters;
  for (const auto& [key, value] : device["counters"].pairs(kTelemetryFigures.size())) {
    const std::string name = key.text();
    const auto* figure = std::ranges::find(kTelemetryFigures, name, &NamedFigure<Telemetry>::name);
    if (figure == kTelemetryFigures.end()) key.refuse(quote(name) + " is not a reading; docs/simulation.md lists them");
    if (figure->member == &Telemetry::memory_free_bytes || figure->member == &Telemetry::memory_reserved_bytes) {
      key.refuse(quote(name) + " cannot be set here; use the device's memory, reserved and memory_used");
    }
    if (!value) value.refuse("needs a value, or a map from times to values");
    counters.push_back({figure->member, value.curve(reader_of(name), device["cycle"].span())});
  }
  return counters;
}

}  // namespace gauger::sim
