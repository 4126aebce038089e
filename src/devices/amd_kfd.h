#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

// What the driver of /dev/kfd, through which ROCm computes, shows to every user.
namespace gauger::devices::amd {

// A GPU as that driver knows it. A card that is partitioned is several.
struct KfdNode {
  int number = 0;
  unsigned gpu_id = 0;
  // The numbers of the nodes to which it has an XGMI link.
  std::vector<int> xgmi_peers;
  std::uint64_t domain = 0;
  // The bus, the device and the function in 8, 5 and 3 bits. A partition puts its number in the last.
  std::uint64_t location = 0;

  bool is_at(const std::string& bus_id) const;
};

std::vector<KfdNode> read_kfd_nodes(const std::filesystem::path& sys_root);

// Whether XGMI joins the cards at two bus ids.
bool are_joined(const std::vector<KfdNode>& nodes, const std::string& one, const std::string& other);

// Each process's bytes by GPU id. A process has an entry for every GPU that it can see, used or not.
using KfdProcesses = std::map<int, std::map<unsigned, std::uint64_t>>;
KfdProcesses read_kfd_processes(const std::filesystem::path& sys_root);

}  // namespace gauger::devices::amd
