#pragma once

#include "ledger/ledger.h"
#include "ledger/rows.h"

namespace gauger::ledger {

// Adds the device if it is new, and notes its place on the node. Called within a transaction.
Id save_device(Database& database, std::string_view node, const DeviceInfo& device);

// For each vendor and index, the physical device that an agent last saw there.
std::vector<DeviceInfo> devices_last_seen(Ledger& ledger, std::string_view node);

}  // namespace gauger::ledger
