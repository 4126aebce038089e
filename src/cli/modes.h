#pragma once

#include "cli/command.h"
#include "modes/modes.h"
#include "report/request.h"

// Whether a command asks an agent or works alone.
namespace gauger::cli {

using modes::default_places;
using modes::ledger_file;

inline std::unique_ptr<engine::Feed> open_feed(const Arguments& arguments, const settings::Settings& settings) {
  return modes::open_feed(arguments.flags(), settings);
}

// By default beside an agent's, as one machine may run both.
std::filesystem::path hub_ledger(const settings::Settings& settings);
// For a command that works on the books itself. Says so if a hub's on this machine may have been meant.
std::filesystem::path ledger_to_use(const settings::Settings& settings);
// For what cannot be taken back. Throws UsageError in that case.
std::filesystem::path ledger_beyond_doubt(const settings::Settings& settings);

// Prints a report or a job's card, from an agent or from the ledger.
void print_from_books(report::Subject subject, report::Parameters parameters, const Arguments& arguments);

}  // namespace gauger::cli
