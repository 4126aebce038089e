#pragma once

#include "devices/ascend_chips.h"
#include "kube/objects.h"
#include "kubelet/device_plugin.h"
#include "plugin/config.h"

namespace gauger::plugin {

struct Chip {
  std::string uuid;
  int physical_id = 0;
  bool is_healthy = false;

  bool operator==(const Chip&) const = default;
};

// What this node has for pods.
struct Offer {
  Model model;
  bool slices_softly = false;
  std::int64_t slots = 1;
  std::vector<Chip> chips;
};

bool is_withheld(const Config& config, const devices::AscendChip& chip);

// Of the first chip that is not withheld, or else of the first. Throws an Error if the configuration lacks it.
const Model& model_for(const Config& config, const std::vector<devices::AscendChip>& chips);

// For the kubelet.
std::vector<kubelet::Slot> slots_of(const Offer& offer);

// For HAMi's scheduler. The handshake gives `reported` in local time.
kube::Names node_annotations(const Offer& offer, Instant reported);

}  // namespace gauger::plugin
