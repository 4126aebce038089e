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

// Prints a report or a job's card, from an agent or from the ledger.
void print_from_books(report::Subject subject, report::Parameters parameters, const Arguments& arguments);

}  // namespace gauger::cli
