#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gauger::owners {

// What gres.conf says of one node. Names and types are in lower case.
struct GresConf {
  struct Line {
    std::string name;
    std::string type;
    // For each device, its files. Only a MIG instance has several.
    std::vector<std::vector<std::string>> devices;
    std::int64_t count = 0;
    bool has_cores = false;
  };

  std::string autodetect = "off";
  std::vector<Line> lines;
};

// Follows Include. A file that is not there says nothing, as for Slurm. Throws an Error with the file and the line.
GresConf read_gres_conf(const std::filesystem::path& file, const std::string& node, const std::string& cluster);

// The N of `nvidiaN`, given `nvidia`.
std::optional<int> number_after(std::string_view prefix, std::string_view text);

struct MigInstance {
  int gpu_minor = 0;
  int gpu_instance = 0;

  bool operator==(const MigInstance&) const = default;
};

// From /proc/driver/nvidia-caps/mig-minors: the instance that each /dev/nvidia-caps/nvidia-capN opens, by N.
std::map<int, MigInstance> parse_mig_minors(std::string_view text);

}  // namespace gauger::owners
