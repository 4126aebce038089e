#include "devices/pci.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/file.h"
#include "devices/sysfs.h"

namespace gauger::devices {
namespace {

namespace fs = std::filesystem;

// The speed is written as `16.0 GT/s PCIe`, or by older kernels as `8 GT/s`.
std::optional<int> read_generation(const fs::path& file) {
  constexpr std::array kGigatransfers{2.5, 5.0, 8.0, 16.0, 32.0, 64.0};
  const auto speed = parse_number<double>(split(read_attribute(file).value_or(""), ' ').front());
  const auto* const found = std::ranges::find(kGigatransfers, speed.value_or(0));
  return found == kGigatransfers.end() ? std::nullopt : std::optional<int>(found - kGigatransfers.begin() + 1);
}

// A link that is down has the width 0, and a device that does not answer 63 or 255.
std::optional<int> read_width(const fs::path& file) {
  const auto width = read_number<int>(file);
  return width >= 1 && width <= 32 ? width : std::nullopt;
}

// The window on the device's memory is the largest of the six. A line has the first address, the last, and flags.
std::optional<std::uint64_t> largest_bar(std::string_view resources) {
  constexpr std::size_t kBars = 6;
  constexpr std::uint64_t kMemoryFlag = 0x200;
  auto lines = split(resources, '\n');
  lines.resize(kBars);
  std::optional<std::uint64_t> largest;
  for (const auto line : lines) {
    auto words = split(line, ' ');
    words.resize(3);
    const auto first = parse_hex(words[0]);
    const auto last = parse_hex(words[1]);
    if (!first || last <= first || (parse_hex(words[2]).value_or(0) & kMemoryFlag) == 0) continue;
    largest = std::max(largest.value_or(0), *last - *first + 1);
  }
  return largest;
}

std::vector<std::string> chain_to(const fs::path& folder) {
  std::error_code gone;
  std::vector<std::string> chain;
  for (const fs::path& part : fs::canonical(folder, gone)) {
    const std::string& name = part.native();
    if (!chain.empty() || (name.starts_with("pci") && name.find(':') != std::string::npos)) chain.push_back(name);
  }
  return chain;
}

}  // namespace

Path path_between(const PciPlace& one, const PciPlace& other) {
  if (one.board && one.board == other.board) return Path::kBoard;
  if (one.chain.empty() || other.chain.empty()) return Path::kUnknown;
  const auto shared = std::ranges::mismatch(one.chain, other.chain).in1 - one.chain.begin();
  if (shared == 0) {
    if (!one.numa_node || !other.numa_node) return Path::kUnknown;
    return one.numa_node == other.numa_node ? Path::kNumaNode : Path::kSystem;
  }
  if (shared == 1) return Path::kHostBridge;
  // Below one switch's upstream port there is a downstream port, and then the device.
  const auto below = std::max(std::ssize(one.chain), std::ssize(other.chain)) - shared;
  if (below <= 1) return Path::kBoard;
  return below == 2 ? Path::kSwitch : Path::kSwitches;
}

PciDevice::PciDevice(const fs::path& sys_root, const std::string& bus_id) {
  if (sys_root.empty() || bus_id.empty()) return;
  folder_ = sys_root / "bus/pci/devices" / to_lower(bus_id);
  place_ = {.chain = chain_to(folder_), .numa_node = read_number<int>(folder_ / "numa_node")};
  if (place_.numa_node >= 0) facts_.numa_node = place_.numa_node;
  const std::string cpus = read_attribute(folder_ / "local_cpulist").value_or("");
  if (cpus.find_first_not_of("0123456789,-") == std::string::npos) facts_.cpu_affinity = cpus;
  facts_.pcie_max_generation = read_generation(folder_ / "max_link_speed");
  facts_.pcie_max_width = read_width(folder_ / "max_link_width");
  facts_.bar1_total_bytes = largest_bar(read_attribute(folder_ / "resource").value_or(""));
}

void PciDevice::add_facts(Facts& facts) const {
  facts.numa_node = facts_.numa_node;
  facts.cpu_affinity = facts_.cpu_affinity;
  facts.pcie_max_generation = facts_.pcie_max_generation;
  facts.pcie_max_width = facts_.pcie_max_width;
  facts.bar1_total_bytes = facts_.bar1_total_bytes;
}

void PciDevice::add_link(Duration uptime, Telemetry& telemetry) {
  if (!folder_.empty() && uptime >= next_look_) {
    next_look_ = uptime + std::chrono::minutes{1};
    generation_ = read_generation(folder_ / "current_link_speed");
    width_ = read_width(folder_ / "current_link_width");
  }
  telemetry.pcie_generation = generation_;
  telemetry.pcie_width = width_;
}

bool PciDevice::has_left_the_bus() const {
  if (folder_.empty()) return false;
  // As far as the class code, because a virtual function's vendor always reads as ones.
  std::array<unsigned char, 12> registers{};
  const Descriptor config{::open((folder_ / "config").c_str(), O_RDONLY | O_CLOEXEC)};
  return config && ::read(config.get(), registers.data(), registers.size()) > 0 &&
         std::ranges::count(registers, 0xFF) == std::ssize(registers);
}

void PciMap::put(const std::string& key, std::string uuid, PciPlace place) {
  const std::lock_guard lock(mutex_);
  entries_[key] = {std::move(uuid), std::move(place)};
}

void PciMap::remove(const std::string& key) {
  const std::lock_guard lock(mutex_);
  entries_.erase(key);
}

std::string PciMap::uuid_of(const std::string& key) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(key);
  return found == entries_.end() ? "" : found->second.uuid;
}

std::size_t PciMap::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

std::vector<Link> PciMap::links_of(const std::string& key,
                                   const std::function<int(const std::string&)>& direct_links_to) const {
  const std::lock_guard lock(mutex_);
  std::vector<Link> links;
  const auto own = entries_.find(key);
  if (own == entries_.end()) return links;
  for (const auto& [other_key, other] : entries_) {
    if (other_key == key) continue;
    const Path path = path_between(own->second.place, other.place);
    const int direct_links = direct_links_to ? direct_links_to(other_key) : 0;
    if (path != Path::kUnknown || direct_links > 0) links.push_back({other.uuid, path, direct_links});
  }
  return links;
}

}  // namespace gauger::devices
