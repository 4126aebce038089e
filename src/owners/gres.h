#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gauger::owners {

// One of Slurm's generic resources, as a node has it or a job holds it.
struct Gres {
  struct Portion {
    int index = 0;
    std::int64_t held = 0;
    std::int64_t of = 0;

    bool operator==(const Portion&) const = default;
  };

  std::string name;
  std::string type;
  std::int64_t count = 0;
  // Positions in the node's list of devices; empty if Slurm gave none.
  std::vector<int> indices;
  // Newer Slurms give these for shards and MPS, in place of the indices.
  std::vector<Portion> portions;

  bool is_whole() const { return name == "gpu" || name == "npu"; }
  bool is_shared() const { return name == "shard" || name == "mps"; }
  bool operator==(const Gres&) const = default;
};

// Reads a list such as `gpu:a100:2(IDX:0,3),shard:1(0/4,1/4),nic:1`, and keeps the devices and shares of them whose
// count is not 0. Throws Error.
std::vector<Gres> parse_gres(std::string_view list);

// Reads `0-2,5`. Throws Error.
std::vector<int> parse_indices(std::string_view list);

// Reads `16` or `2K`. Throws Error.
std::int64_t parse_gres_count(std::string_view text);

}  // namespace gauger::owners
