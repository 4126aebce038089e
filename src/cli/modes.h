#pragma once

#include "cli/command.h"
#include "client/client.h"
#include "report/request.h"
#include "settings/places.h"

// Whether a command asks an agent or works alone.
namespace gauger::cli {

settings::Places default_places();
std::filesystem::path ledger_file(const settings::Settings& settings, bool simulated = false);
// Empty if none is set.
std::string token_of(const settings::Settings& settings);
// Empty for the real devices.
std::string scenario_of(const Arguments& arguments);

// The one that `--connect` names, else the local one if it answers and nothing says to work alone.
std::optional<client::Client> agent_to_ask(const Arguments& arguments, const settings::Settings& settings);

// Prints a report or a job's card, from an agent or from the ledger.
void print_from_books(report::Subject subject, report::Parameters parameters, const Arguments& arguments);

}  // namespace gauger::cli
