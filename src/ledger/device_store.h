#pragma once

#include "ledger/ledger.h"
#include "ledger/rows.h"

namespace gauger::ledger {

// Both are called within a transaction. The first adds the device if it is new, and the second notes its place on the
// node too.
Id add_device(Database& database, std::string_view node, const DeviceInfo& device);
Id save_device(Database& database, std::string_view node, const DeviceInfo& device);

// For each vendor and index, the physical device that an agent last saw there.
std::vector<DeviceInfo> devices_last_seen(Ledger& ledger, std::string_view node);

}  // namespace gauger::ledger
