#include "devices/amd_kfd.h"

#include <algorithm>

#include "base/folder.h"
#include "devices/sysfs.h"

namespace gauger::devices::amd {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFolder = "class/kfd/kfd";
constexpr std::string_view kXgmiLink = "11";

std::vector<int> read_xgmi_peers(const fs::path& links) {
  std::vector<int> peers;
  for (const std::string& name : names_in(links)) {
    const std::string link = read_attribute(links / name / "properties").value_or("");
    const auto peer = parse_number<int>(value_in(link, "node_to", ' '));
    if (peer && value_in(link, "type", ' ') == kXgmiLink) peers.push_back(*peer);
  }
  return peers;
}

}  // namespace

bool KfdNode::is_at(const std::string& bus_id) const {
  const auto parts = split(bus_id, ':');
  if (parts.size() != 3) return false;
  const auto slot = split(parts[2], '.');
  return parse_hex(parts[0]) == domain && parse_hex(parts[1]) == location >> 8 &&
         parse_hex(slot.front()) == (location >> 3 & 31) &&
         (slot.back() == "0" || parse_hex(slot.back()) == (location & 7));
}

bool are_joined(const std::vector<KfdNode>& nodes, const std::string& one, const std::string& other) {
  for (const KfdNode& from : nodes) {
    if (!from.is_at(one)) continue;
    for (const KfdNode& to : nodes) {
      if (std::ranges::count(from.xgmi_peers, to.number) > 0 && to.is_at(other)) return true;
    }
  }
  return false;
}

std::vector<KfdNode> read_kfd_nodes(const fs::path& sys_root) {
  const fs::path folder = sys_root / kFolder / "topology/nodes";
  std::vector<KfdNode> nodes;
  for (const std::string& name : names_in(folder)) {
    const auto number = parse_number<int>(name);
    // A CPU's is 0.
    const unsigned gpu_id = read_number<unsigned>(folder / name / "gpu_id").value_or(0);
    const std::string properties = read_attribute(folder / name / "properties").value_or("");
    const auto location = parse_number<std::uint64_t>(value_in(properties, "location_id", ' '));
    if (!number || gpu_id == 0 || !location) continue;
    const auto domain = parse_number<std::uint64_t>(value_in(properties, "domain", ' '));
    nodes.push_back({*number, gpu_id, read_xgmi_peers(folder / name / "io_links"), domain.value_or(0), *location});
  }
  return nodes;
}

KfdProcesses read_kfd_processes(const fs::path& sys_root) {
  constexpr std::string_view kPrefix = "vram_";
  const fs::path folder = sys_root / kFolder / "proc";
  KfdProcesses processes;
  for (const std::string& process : names_in(folder)) {
    const auto pid = parse_number<int>(process);
    if (!pid) continue;
    auto& bytes_by_gpu = processes[*pid];
    for (const std::string& name : names_in(folder / process)) {
      if (!name.starts_with(kPrefix)) continue;
      const auto gpu_id = parse_number<unsigned>(name.substr(kPrefix.size()));
      // A count that has wrapped below zero does not parse.
      const auto bytes = read_number<std::int64_t>(folder / process / name);
      if (gpu_id && bytes >= 0) bytes_by_gpu[*gpu_id] = *bytes;
    }
  }
  return processes;
}

}  // namespace gauger::devices::amd
