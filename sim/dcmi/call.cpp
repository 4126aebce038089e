#include "sim/dcmi/call.h"

namespace gauger::sim::dcmi {

using Kind = Fault::Kind;

Family family_of(const Device& chip) {
  const std::string& name = chip.model;
  if (name.starts_with("Ascend950")) return Family::k950;
  if (name == "Ascend910") return Family::kA3;
  if (name.starts_with("310P") || name.starts_with("I2")) return Family::k310P;
  if (name.find("310") != std::string::npos) return Family::k310;
  return (name.size() > 4 && name.starts_with("910B")) || name.starts_with("A2G") ? Family::k910B : Family::k910A;
}

int strike(const Call& call) {
  if (!call.session) return kInnerError;
  const bool has_950 = std::ranges::any_of(call.scene.scenario->devices, [](const Device& device) {
    return device.vendor == Vendor::kAscend && family_of(device) == Family::k950;
  });
  if (call.name.starts_with("dcmiv2_") != has_950) return kNotSupported;
  call.hang_if_told();
  if (call.suffers(Kind::kNotLoaded)) return kInnerError;
  if (call.suffers(Kind::kOccupied)) return kDeviceOccupied;
  if (call.device && call.suffers(Kind::kLost)) return kNotReady;
  if (call.device && call.suffers(Kind::kRefused)) return kNoPermission;
  if (call.suffers(Kind::kUnsupported)) return kNotSupported;
  const Fault* error = call.suffers(Kind::kError);
  return error ? static_cast<int>(error->code) : kOk;
}

int admit(const Call& call) { return call.session && call.session->starts > 0 ? strike(call) : kInnerError; }

std::optional<int> logic_id_of(Session& session, const Address& address) {
  const std::lock_guard lock(session.mutex);
  int number = 0;
  for (int id = 0; id < std::ssize(session.table); ++id) {
    if (address.card && session.table[id].card != address.card) continue;
    if (number++ == address.number) return id;
  }
  return std::nullopt;
}

int admit(Call& call, const Address& address) {
  if (!call.session || call.session->starts == 0) return kInnerError;
  const auto id = logic_id_of(*call.session, address);
  if (!id) return kBadDeviceId;
  {
    const std::lock_guard lock(call.session->mutex);
    call.device = call.scene.device(call.session->table[*id].uuid);
  }
  // The table still has a chip that has left the scenario, as it has a card that has dropped.
  return call.device ? strike(call) : kNotReady;
}

}  // namespace gauger::sim::dcmi
