#include "views/figures.h"

#include <fmt/format.h>

#include <cmath>

namespace gauger::views {

std::string decimal(std::optional<double> number) {
  if (!number) return std::string(kUnknown);
  const std::string sign = *number < 0 ? "-" : "";
  const double amount = std::abs(*number);
  if (amount > 0 && amount < 0.1) return sign + (amount < 0.00005 ? "<0.0001" : fmt::format("{:.4f}", amount));
  std::string text = fmt::format("{:.2f}", amount);
  for (std::size_t place = text.find('.'); place > 3;) text.insert(place -= 3, 1, ',');
  return sign + text;
}

std::string hours(DeviceTime time) { return decimal(in_device_hours(time)); }

std::string percent(std::optional<double> ratio) {
  if (!ratio) return std::string(kUnknown);
  return *ratio > 0 && *ratio <= 0.005 ? "<1%" : fmt::format("{:.0f}%", *ratio * 100);
}

std::string size(std::optional<std::uint64_t> bytes) {
  if (!bytes) return std::string(kUnknown);
  const double mebibytes = static_cast<double>(*bytes) / (1 << 20);
  if (*bytes > 0 && mebibytes < 1) return "<1 MiB";
  return mebibytes < 1024 ? fmt::format("{:.0f} MiB", mebibytes) : fmt::format("{:.1f} GiB", mebibytes / 1024);
}

std::string measure(std::optional<double> number, std::string_view unit) {
  return number ? fmt::format("{:.0f} {}", *number, unit) : std::string(kUnknown);
}

std::string name_or_unknown(std::string_view name) { return std::string(name.empty() ? kUnknown : name); }

}  // namespace gauger::views
