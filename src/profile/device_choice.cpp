#include "profile/device_choice.h"

#include <unistd.h>

#include <algorithm>

#include "base/environment.h"
#include "base/text.h"

namespace gauger::profile {

std::string_view granted_by_slurm(std::string_view job) {
  if (job.empty() || job != environment_variable("SLURM_JOB_ID")) return {};
  // A step inherits the job's list from the node that ran srun.
  return environment_variable(environment_variable("SLURM_STEP_ID").empty() ? "SLURM_JOB_GPUS" : "SLURM_STEP_GPUS");
}

void keep_granted(std::vector<DeviceSample>& devices, std::string_view granted) {
  // Slurm numbers slices too, and goes by the device files or by the driver's order, as gres.conf says.
  const auto is_plain = [&](const DeviceSample& device) {
    return !device.info.is_slice() && device.info.vendor == devices.front().info.vendor &&
           device.info.minor == device.info.index;
  };
  if (!std::ranges::all_of(devices, is_plain)) return;
  std::vector<int> indexes;
  for (const std::string_view number : split(granted, ',')) {
    const auto index = parse_number<int>(number);
    if (std::ranges::none_of(devices, [&](const DeviceSample& device) { return device.info.index == index; })) return;
    indexes.push_back(*index);
  }
  std::erase_if(devices,
                [&](const DeviceSample& device) { return std::ranges::count(indexes, device.info.index) == 0; });
}

void drop_forbidden_cards(std::vector<DeviceSample>& devices) {
  std::erase_if(devices, [](const DeviceSample& device) {
    if (device.info.vendor != "amd" || !device.info.minor) return false;
    // It asks the device cgroup too, and does not wake the card as opening would.
    return ::access(("/dev/dri/renderD" + std::to_string(*device.info.minor)).c_str(), R_OK | W_OK) != 0;
  });
}

}  // namespace gauger::profile
