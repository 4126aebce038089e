#include <charconv>

#include "sim/dcmi/call.h"

namespace gauger::sim::dcmi {
namespace {

int start(const char* function) {
  const Call call{function, Vendor::kAscend};
  if (const int code = strike(call); code != kOk) return code;
  const std::lock_guard lock(call.session->mutex);
  ++call.session->starts;
  if (!call.session->table.empty()) return kOk;
  for (const Device* chip : call.scene.devices(Vendor::kAscend)) call.session->table.push_back(*chip);
  return kOk;
}

int give_version(const char* function, char* version, int length) {
  const Call call{function, Vendor::kAscend};
  if (const int code = admit(call); code != kOk) return code;
  return version && length > 0 && copy_text(call.scene.scenario->drivers.dcmi_version, version, length) ? kOk
                                                                                                        : kBadParameter;
}

// Lists `key(chip, logic id)` for the chips of the table, each value once.
template <class Key>
int give_list(const char* function, int* count, int* list, int length, Key key) {
  const Call call{function, Vendor::kAscend};
  if (const int code = admit(call); code != kOk) return code;
  const std::lock_guard lock(call.session->mutex);
  std::set<int> values;
  for (int id = 0; id < std::ssize(call.session->table); ++id) values.insert(key(call.session->table[id], id));
  if (count == nullptr || list == nullptr || length < std::ssize(values)) return kBadParameter;
  *count = static_cast<int>(values.size());
  std::ranges::copy(values, list);
  return kOk;
}

// For what the table knows by itself, even of a chip that has dropped: stores `value(table, logic id)`.
template <class Output, class Value>
int give_from_table(const char* function, const Address& address, Output* output, Value value) {
  const Call call{function, Vendor::kAscend};
  if (const int code = admit(call); code != kOk) return code;
  const auto id = logic_id_of(*call.session, address);
  if (!id || output == nullptr) return id ? kBadParameter : kBadDeviceId;
  const std::lock_guard lock(call.session->mutex);
  *output = static_cast<Output>(value(call.session->table, *id));
  return kOk;
}

int give_physical_id(const char* function, unsigned logic_id, unsigned* physical_id) {
  return give_from_table(function, {.number = static_cast<int>(logic_id)}, physical_id,
                         [](const auto& table, int id) { return table[id].minor; });
}

int describe(const Call& call, ChipInfo& info) {
  copy_text("Ascend", info.chip_type, sizeof info.chip_type);
  call.device->model.copy(info.chip_name, sizeof info.chip_name);
  copy_text("V1", info.chip_ver, sizeof info.chip_ver);
  info.aicore_cnt = call.device->units;
  return kOk;
}

int give_chip(const char* function, const Address& address, ChipInfoV2* info) {
  return answer(function, address, info, [](const Call& call, ChipInfoV2& out) { return describe(call, out.first); });
}

int give_die(const char* function, const Address& address, int kind, DieId* die) {
  enum { kNDie, kVDie, kDDie };
  return answer(function, address, die, [&](const Call& call, DieId& out) {
    const Family family = family_of(*call.device);
    const int identifying = family == Family::k950 ? kDDie : kVDie;
    const bool has_ndie = family != Family::k910B && family != Family::kA3;
    if (kind != identifying && (kind != kNDie || !has_ndie)) return kNotSupported;
    const char* digits = call.device->uuid.data();
    for (auto& word : out.soc_die) {
      digits = std::from_chars(digits, digits + 8, word, 16).ptr + 1;
      if (kind == kNDie) word = ~word;
    }
    return kOk;
  });
}

int give_pcie(const char* function, const Address& address, PcieInfo* info) {
  return answer(function, address, info, [](const Call& call, PcieInfo& out) {
    out.vendor = 0x19E5;
    out.bus = call.device->bus;
    return kOk;
  });
}

}  // namespace

int dcmi_init() { return start(__func__); }
int dcmiv2_init() { return start(__func__); }

int dcmi_get_driver_version(char* version, unsigned length) {
  return give_version(__func__, version, static_cast<int>(length));
}

int dcmiv2_get_dcmi_version(char* version, int length) { return give_version(__func__, version, length); }

int dcmi_get_card_list(int* count, int* cards, int length) {
  return give_list(__func__, count, cards, length, [](const Device& chip, int /*id*/) { return chip.card; });
}

int dcmiv2_get_device_list(int* ids, int* count, int length) {
  return give_list(__func__, count, ids, length, [](const Device& /*chip*/, int id) { return id; });
}

int dcmi_get_device_num_in_card(int card, int* count) {
  return give_from_table(__func__, {card, 0}, count,
                         [&](const auto& table, int /*id*/) { return std::ranges::count(table, card, &Device::card); });
}

int dcmi_get_device_logic_id(int* logic_id, int card, int chip) {
  return give_from_table(__func__, {card, chip}, logic_id, [](const auto& /*table*/, int id) { return id; });
}

int dcmi_get_device_phyid_from_logicid(unsigned logic_id, unsigned* physical_id) {
  return give_physical_id(__func__, logic_id, physical_id);
}

int dcmiv2_get_chip_phy_id_by_dev_id(unsigned id, unsigned* physical_id) {
  return give_physical_id(__func__, id, physical_id);
}

int dcmi_get_device_chip_info(int card, int chip, ChipInfo* info) {
  return answer(__func__, {card, chip}, info, describe);
}

int dcmi_get_device_chip_info_v2(int card, int chip, ChipInfoV2* info) {
  return give_chip(__func__, {card, chip}, info);
}

int dcmiv2_get_device_chip_info(int id, ChipInfoV2* info) { return give_chip(__func__, {.number = id}, info); }

int dcmi_get_device_die_v2(int card, int chip, int kind, DieId* die) {
  return give_die(__func__, {card, chip}, kind, die);
}

int dcmiv2_get_device_die_id(int id, int kind, DieId* die) { return give_die(__func__, {.number = id}, kind, die); }

int dcmi_get_device_pcie_info_v2(int card, int chip, PcieInfo* info) { return give_pcie(__func__, {card, chip}, info); }

int dcmiv2_get_device_pcie_info(int id, PcieInfo* info) { return give_pcie(__func__, {.number = id}, info); }

}  // namespace gauger::sim::dcmi
