#pragma once

#include <memory>

#include "client/client.h"
#include "settings/settings.h"

namespace gauger::modes {

// Starts a private agent with these flags' settings, and returns its client, with which it ends.
std::unique_ptr<client::Client> start_child(const settings::Flags& flags);

}  // namespace gauger::modes
