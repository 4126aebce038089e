#include "devices/amd_identity.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "base/file.h"
#include "devices/sysfs.h"

namespace gauger::devices::amd {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestNamesFile = 1 << 20;

struct Part {
  std::uint64_t id;
  std::string_view name;
};

// Servers and containers seldom have a fresh libdrm, and a price must find these under the same name everywhere.
constexpr auto kInstinctParts = std::to_array<Part>({{0x738C, "MI100"},
                                                     {0x7408, "MI250X"},
                                                     {0x740C, "MI250X / MI250"},
                                                     {0x740F, "MI210"},
                                                     {0x74A0, "MI300A"},
                                                     {0x74A1, "MI300X"},
                                                     {0x74A2, "MI308X"},
                                                     {0x74A5, "MI325X"},
                                                     {0x74B5, "MI300X VF"},
                                                     {0x75A0, "MI350X"}});

std::optional<std::uint64_t> read_hex(const fs::path& file) { return parse_hex(read_attribute(file).value_or("")); }

std::string in_hex(std::uint64_t number, int digits) {
  char text[24];
  std::snprintf(text, sizeof text, "%0*llx", digits, static_cast<unsigned long long>(number));
  return text;
}

// A line is `device id, revision, name`.
std::string look_up(const fs::path& names_file, std::uint64_t id, std::uint64_t revision) {
  const std::string names = try_read_file(names_file, kLongestNamesFile).value_or("");
  for (const auto line : split(names, '\n')) {
    const auto cells = split(line, ',');
    if (cells.size() >= 3 && parse_hex(trim(cells[0])) == id && parse_hex(trim(cells[1])) == revision) {
      return std::string(trim(cells[2]));
    }
  }
  return {};
}

}  // namespace

std::optional<std::string> read_unique_id(const fs::path& device) {
  const auto text = read_attribute(device / "unique_id");
  if (!text && errno != ENOENT) return std::nullopt;
  const auto id = parse_hex(text.value_or("")).value_or(0);
  return id == 0 ? "" : in_hex(id, 16);
}

std::string uuid_by_place(const fs::path& device) {
  return "AMD-" + in_hex(read_hex(device / "device").value_or(0), 4) + "-" + device.filename().string();
}

std::string read_model(const fs::path& device, const fs::path& names_file) {
  const auto id = read_hex(device / "device");
  const auto* const part = std::ranges::find(kInstinctParts, id.value_or(0), &Part::id);
  if (part != kInstinctParts.end()) return "AMD Instinct " + std::string(part->name);
  const auto revision = read_hex(device / "revision");
  std::string name = id && revision ? look_up(names_file, *id, *revision) : "";
  if (name.empty()) name = read_attribute(device / "product_name").value_or("");
  if (name.empty()) name = id ? "GPU " + to_upper(in_hex(*id, 4)) : "GPU";
  return valid_utf8(name.starts_with("AMD ") ? name : "AMD " + name);
}

std::string read_driver_version(const fs::path& sys_root, const fs::path& proc_root) {
  auto version = read_attribute(sys_root / "module/amdgpu/version");
  if (!version && !proc_root.empty()) version = read_attribute(proc_root / "sys/kernel/osrelease");
  return valid_utf8(version.value_or(""));
}

}  // namespace gauger::devices::amd
