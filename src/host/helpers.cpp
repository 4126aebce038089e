#include "host/helpers.h"

#include <algorithm>
#include <array>

namespace gauger::host {
namespace {

constexpr std::size_t kLongestProcessName = 15;

constexpr auto kHelpers = std::to_array<std::string_view>(
    {// Display servers, compositors and greeters.
     "X", "Xorg", "Xorg.bin", "Xwayland", "cinnamon", "cosmic-comp", "gnome-shell", "Hyprland", "kwin", "kwin_wayland",
     "kwin_x11", "mutter", "plasmashell", "sddm-greeter", "sway", "weston", "xfwm4",
     // What the vendors run beside their drivers.
     "dcgm-exporter", "npu-exporter", "npu-smi", "nv-fabricmanager", "nv-hostengine", "nvidia-cuda-mps-control",
     "nvidia-cuda-mps-server", "nvidia-gridd", "nvidia-imex", "nvidia-persistenced", "nvidia-powerd", "nvidia-smi",
     "nvidia-vgpu-mgr"});

}  // namespace

bool is_helper_name(std::string_view name) {
  return std::ranges::any_of(kHelpers, [&](auto helper) { return helper.substr(0, kLongestProcessName) == name; });
}

bool is_helper_path(std::string_view path) {
  return path.starts_with("/usr/") && std::ranges::count(kHelpers, path.substr(path.rfind('/') + 1)) > 0;
}

}  // namespace gauger::host
