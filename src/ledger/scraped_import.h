#pragma once

#include <functional>

#include "ledger/ledger.h"
#include "model/scraped.h"

namespace gauger::ledger {

// Each is held time.
struct HistoryOutcome {
  DeviceTime stored = 0;
  // Of earlier imports.
  DeviceTime replaced = 0;
  DeviceTime left_to_agents = 0;
};

// Puts `history` in the place of what earlier imports had of each device within its extent. A day of a device is
// replaced whole, in short transactions between which an agent can write. `progress` is told what part is done.
HistoryOutcome import_history(Ledger& ledger, const ScrapedHistory& history, Seconds now,
                              const std::function<void(double)>& progress = {});

// Copies the history of one ledger into the time for which another has none, in short transactions of its own. `from`
// may be of any format. Returns the held time that was added.
DeviceTime merge_history(Ledger& from, Ledger& into);

}  // namespace gauger::ledger
