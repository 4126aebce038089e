#include "plugin/config.h"

#include <algorithm>

#include "base/text.h"
#include "plugin/go_yaml.h"

namespace gauger::plugin {
namespace {

constexpr std::size_t kMostModels = 100;
constexpr std::size_t kMostTemplates = 100;
constexpr std::size_t kMostNodes = 10'000;
constexpr std::size_t kMostWithheld = 256;
constexpr std::int64_t kMostSlots = 1000;
// HAMi keeps its numbers in 32 bits.
constexpr std::int64_t kLargest = (std::int64_t{1} << 31) - 1;
// With `-devices-to-allocate`, it must fit in the 63 bytes of an annotation's name.
constexpr std::size_t kLongestWord = 43;

std::string word_of(const Field& field) {
  std::string word = field.required().text();
  const bool is_plain =
      to_lower(word).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string::npos;
  if (!is_plain || word.size() > kLongestWord) {
    field.refuse(quote(word) + " is not up to " + std::to_string(kLongestWord) + " letters, digits, `-`, `_` and `.`");
  }
  return word;
}

Model model_of(const Field& entry) {
  Model model{.chip_name = entry["chipName"].required().text(),
              .word = word_of(entry["commonWord"]),
              .resource = entry["resourceName"].required().text(),
              .memory_resource = entry["resourceMemoryName"].text(),
              .core_resource = entry["resourceCoreName"].text(),
              .memory_mib = entry["memoryAllocatable"].required().number(1, kLargest),
              .memory_factor = std::max<std::int64_t>(1, entry["memoryFactor"].number(0, kLargest)),
              .ai_cores = entry["aiCore"].number(0, kLargest)};
  if (split(model.resource, '/').size() != 2) entry["resourceName"].refuse("it must be like huawei.com/" + model.word);
  const std::int64_t smallest = model.memory_mib / (kMostSlots + 1) + 1;
  for (const Field& size : entry["templates"].items(kMostTemplates)) {
    model.templates.push_back({word_of(size["name"]), size["memory"].required().number(smallest, model.memory_mib)});
  }
  std::ranges::stable_sort(model.templates, {}, &Template::memory_mib);
  return model;
}

void warn_of_others(const std::filesystem::path& file, const Field& map, const std::vector<std::string_view>& known,
                    Config& config) {
  for (const Field& other : map.keys_besides(known)) {
    config.warnings.push_back(file.string() + ":" + std::to_string(other.line()) + ": " + quote(other.name()) +
                              " has no effect here; the keys are " + join(known, ", "));
  }
}

// The rest of this file belongs to other vendors.
void read_devices(const std::filesystem::path& file, const Field& top, Config& config) {
  const Field section = top["vnpus"];
  // Before HAMi 2.9 the section was itself the list.
  if (!section.required().is_list()) {
    config.slices_softly = section["hamiVnpuCore"].flag();
    warn_of_others(file, section, {"hamiVnpuCore", "configs"}, config);
  }
  const Field list = section.is_list() ? section : section["configs"];
  for (const Field& entry : list.required().items(kMostModels)) config.models.push_back(model_of(entry));
}

void read_node(const std::filesystem::path& file, const Field& entry, Config& config) {
  config.slices_softly = entry["hami-vnpu-core"].flag();
  if (const std::int64_t slots = entry["vDeviceCount"].number(0, kMostSlots); slots > 0) config.slots = slots;
  const Field filter = entry["filterDevices"];
  for (const Field& uuid : filter["uuid"].items(kMostWithheld)) {
    config.withheld_uuids.push_back(to_upper(uuid.required().text()));
  }
  for (const Field& card : filter["index"].items(kMostWithheld)) {
    config.withheld_cards.push_back(card.required().number(0, kLargest));
  }
  warn_of_others(file, entry, {"name", "hami-vnpu-core", "vDeviceCount", "filterDevices"}, config);
  warn_of_others(file, filter, {"uuid", "index"}, config);
}

void read_nodes(const std::filesystem::path& file, const Field& top, const std::string& node, Config& config) {
  warn_of_others(file, top, {"nodes"}, config);
  int first_line = 0;
  for (const Field& entry : top["nodes"].items(kMostNodes)) {
    if (entry["name"].required().text() != node) continue;
    if (first_line > 0) entry.refuse(quote(node) + " is also on line " + std::to_string(first_line) + "; keep one");
    first_line = entry.line();
    read_node(file, entry, config);
  }
}

}  // namespace

std::int64_t Config::slots_of(const Model& model) const {
  return slots.value_or(model.templates.empty() ? 1 : model.memory_mib / model.templates.front().memory_mib);
}

Config read_config(const std::filesystem::path& device_file, const std::filesystem::path& node_file,
                   const std::string& node) {
  Config config;
  read_yaml(device_file, [&](const Field& top) { read_devices(device_file, top, config); });
  if (!node_file.empty()) read_yaml(node_file, [&](const Field& top) { read_nodes(node_file, top, node, config); });
  return config;
}

}  // namespace gauger::plugin
