#include "plugin/offer.h"

#include <algorithm>
#include <ctime>

#include "base/error.h"
#include "base/text.h"
#include "wire/json.h"

namespace gauger::plugin {
namespace {

constexpr int kChipsOnNetwork = 4;

// As in Go, what is zero or false is left out.
wire::Json entry_of(const Offer& offer, int index) {
  const Model& model = offer.model;
  wire::Json entry{{"id", offer.chips[index].uuid}};
  if (index > 0) entry["index"] = index;
  entry["count"] = offer.slots;
  entry["devmem"] = model.memory_mib;
  if (const std::int64_t cores = offer.slices_softly ? 100 : model.ai_cores; cores > 0) entry["devcore"] = cores;
  entry["type"] = model.word;
  if (offer.chips[index].is_healthy) entry["health"] = true;
  if (model.word.starts_with("Ascend910")) {
    entry["custominfo"]["NetworkID"] = index >= kChipsOnNetwork && model.word != "Ascend910C" ? 1 : 0;
  }
  return entry;
}

std::string handshake_at(Instant time) {
  const std::time_t seconds = to_seconds(time);
  std::tm local{};
  char text[48];
  return {text, std::strftime(text, sizeof text, "Reported_%Y.%m.%d %H:%M:%S", ::localtime_r(&seconds, &local))};
}

}  // namespace

bool is_withheld(const Config& config, const devices::AscendChip& chip) {
  return std::ranges::count(config.withheld_uuids, chip.uuid) + std::ranges::count(config.withheld_cards, chip.card) >
         0;
}

const Model& model_for(const Config& config, const std::vector<devices::AscendChip>& chips) {
  const auto first = std::ranges::find_if(chips, [&](const auto& chip) { return !is_withheld(config, chip); });
  const std::string& name = (first == chips.end() ? chips.at(0) : *first).name;
  const auto model = std::ranges::find(config.models, name, &Model::chip_name);
  if (model == config.models.end()) {
    throw Error("--config_file has no entry for this node's chips; add one with the chipName " + quote(name));
  }
  return *model;
}

std::vector<kubelet::Slot> slots_of(const Offer& offer) {
  std::vector<kubelet::Slot> slots;
  for (const Chip& chip : offer.chips) {
    for (int slot = 0; slot < offer.slots; ++slot) {
      slots.push_back({chip.uuid + "-" + std::to_string(slot), chip.is_healthy});
    }
  }
  return slots;
}

kube::Names node_annotations(const Offer& offer, Instant reported) {
  auto chips = wire::Json::array();
  for (int index = 0; index < std::ssize(offer.chips); ++index) chips.push_back(entry_of(offer, index));
  return {{"hami.io/node-register-" + offer.model.word, wire::dump(chips)},
          {"hami.io/node-handshake-" + offer.model.word, handshake_at(reported)},
          {"hami-vnpu-core", offer.slices_softly ? "true" : "false"}};
}

}  // namespace gauger::plugin
