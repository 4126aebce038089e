#include "health/wording.h"

#include <algorithm>

namespace gauger::health {
namespace {

std::string reset_command(const DeviceInfo& device) {
  if (device.vendor == "nvidia") return " (nvidia-smi --gpu-reset -i " + std::to_string(device.index) + ")";
  if (device.vendor == "ascend") return " (npu-smi set -t reset)";
  if (device.vendor == "amd") return " (amd-smi reset --gpureset)";
  return "";
}

}  // namespace

std::string for_vendor(std::string_view advice, const DeviceInfo& device) {
  constexpr std::string_view kPlaceholder = "{reset}";
  std::string text(advice);
  const auto place = text.find(kPlaceholder);
  if (place != std::string::npos) text.replace(place, kPlaceholder.size(), reset_command(device));
  return text;
}

std::int64_t whole(double reading) {
  constexpr double kMost = 9e18;
  return static_cast<std::int64_t>(std::clamp(reading, -kMost, kMost));
}

std::string whole_text(double reading) { return std::to_string(whole(reading)); }

}  // namespace gauger::health
