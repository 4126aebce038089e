#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gauger::plugin {

// One size of hard slice.
struct Template {
  std::string name;
  std::int64_t memory_mib = 0;
};

// How HAMi offers one model of chip.
struct Model {
  std::string chip_name;
  // The part of HAMi's annotations and of the socket's name: `Ascend910B3`.
  std::string word;
  std::string resource;
  // These two may be empty.
  std::string memory_resource;
  std::string core_resource;
  std::int64_t memory_mib = 0;
  // The MiB in one unit of the memory resource.
  std::int64_t memory_factor = 1;
  std::int64_t ai_cores = 0;
  // The smallest first.
  std::vector<Template> templates;

  std::string allocated_key() const { return "hami.io/" + word + "-devices-allocated"; }
  std::string to_allocate_key() const { return "hami.io/" + word + "-devices-to-allocate"; }
};

// What both of HAMi's files say of this node.
struct Config {
  std::vector<Model> models;
  bool slices_softly = false;
  std::optional<std::int64_t> slots;
  std::vector<std::string> withheld_uuids;
  std::vector<std::int64_t> withheld_cards;
  // Of keys that have no effect.
  std::vector<std::string> warnings;

  std::int64_t slots_of(const Model& model) const;
};

// `node_file` may be empty. Throws an Error with the file, the line and the cause.
Config read_config(const std::filesystem::path& device_file, const std::filesystem::path& node_file,
                   const std::string& node);

}  // namespace gauger::plugin
