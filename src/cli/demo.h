#pragma once

#include <functional>

#include "ledger/ledger.h"
#include "model/snapshot.h"
#include "settings/settings.h"

// What `demo` and `demo --serve` share.
namespace gauger::cli {

// Writes the settings, with made-up prices, as `file`, removes the ledger beside it, and reads them.
settings::Settings start_afresh(const std::filesystem::path& file, const settings::Zone& zone);

// Books `time` on a fast clock, at the settings' interval, and returns the last snapshot. `progress` goes from 0 to 1.
std::shared_ptr<const Snapshot> play(const settings::Settings& settings, const std::string& scenario, Interval time,
                                     ledger::Ledger& books, const std::function<void(double)>& progress);

// Works in `folder`, which it empties first.
[[noreturn]] void serve_demo_cluster(const std::filesystem::path& folder, const settings::Settings& own);

}  // namespace gauger::cli
