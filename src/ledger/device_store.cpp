#include "ledger/device_store.h"

#include "ledger/scraped_store.h"

namespace gauger::ledger {

Id add_device(Database& database, std::string_view node, const DeviceInfo& device) {
  if (auto known = database.prepare("SELECT id, model FROM devices WHERE uuid = ? AND node = ?");
      known.bind(device.uuid, node).next()) {
    const Id id = known.integer();
    if (known.text() != device.model && !device.model.empty()) correct_model(database, id, device.model);
    return id;
  }
  auto insert = database.prepare(
      "INSERT INTO devices (node, uuid, parent_uuid, vendor, model, profile) VALUES (?, ?, ?, ?, ?, ?) RETURNING id");
  insert.bind(node, device.uuid, device.parent_uuid, device.vendor, device.model, device.profile).next();
  return insert.integer();
}

Id save_device(Database& database, std::string_view node, const DeviceInfo& device) {
  const Id id = add_device(database, node, device);
  if (device.is_slice() || !device.is_identified()) return id;
  database
      .prepare(
          "INSERT INTO places VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (node, vendor, device_index) DO UPDATE SET "
          "device_id = excluded.device_id, minor = excluded.minor, pci_bus_id = excluded.pci_bus_id")
      .bind(node, device.vendor, device.index, id, std::optional<std::int64_t>(device.minor), device.pci_bus_id)
      .run();
  return id;
}

std::vector<DeviceInfo> devices_last_seen(Ledger& ledger, std::string_view node) {
  std::vector<DeviceInfo> devices;
  auto row = ledger.database().prepare(
      "SELECT d.uuid, p.device_index, p.vendor, d.model, p.minor, p.pci_bus_id "
      "FROM places p JOIN devices d ON d.id = p.device_id WHERE p.node = ?");
  for (row.bind(node); row.next();) {
    devices.push_back({.uuid = std::string(row.text()),
                       .index = static_cast<int>(row.integer()),
                       .vendor = std::string(row.text()),
                       .model = std::string(row.text()),
                       .minor = row.optional_integer(),
                       .pci_bus_id = std::string(row.text())});
  }
  return devices;
}

}  // namespace gauger::ledger
