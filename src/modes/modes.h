#pragma once

#include <memory>

#include "client/client.h"
#include "settings/places.h"
#include "settings/settings.h"

// The three ways to reach an engine, for the commands and for libgauger.
namespace gauger::modes {

// `flags` are a command's. `connect`, `embedded`, `child` and `simulate` choose the mode, and the rest are settings.
// With none of them it is the local agent if that answers, and else an engine in this process.
// An engine of its own has taken its first full readings when this returns, and ends with the feed.
std::unique_ptr<engine::Feed> open_feed(const settings::Flags& flags, const settings::Settings& settings);

// The same choice, for a caller that needs an agent's books. Null if it is to work alone.
std::unique_ptr<client::Client> agent_to_ask(const settings::Flags& flags, const settings::Settings& settings);

settings::Places default_places();
std::filesystem::path ledger_file(const settings::Settings& settings, bool simulated = false);
// Empty if none is set.
std::string token_of(const settings::Settings& settings);
// Empty for the real devices.
std::string scenario_of(const settings::Flags& flags);

}  // namespace gauger::modes
