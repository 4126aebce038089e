#pragma once

#include <filesystem>
#include <optional>
#include <string>

// Who a card is. `device` is its PCI folder, and none of this wakes it.
namespace gauger::devices::amd {

// 16 hex digits; empty if the card has no id; nothing if it has one that cannot be read just now.
std::optional<std::string> read_unique_id(const std::filesystem::path& device);

// As in `AMD-744c-0000:03:00.0`: its kind and its bus id.
std::string uuid_by_place(const std::filesystem::path& device);

// It begins with `AMD`. `names_file` is libdrm's amdgpu.ids.
std::string read_model(const std::filesystem::path& device, const std::filesystem::path& names_file);

// The kernel's version, unless the driver is a module from AMD that has its own.
std::string read_driver_version(const std::filesystem::path& sys_root, const std::filesystem::path& proc_root);

}  // namespace gauger::devices::amd
