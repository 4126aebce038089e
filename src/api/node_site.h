#pragma once

#include "api/routes.h"

namespace gauger::api {

// An agent's own node. `backend` outlives it.
std::unique_ptr<Site> node_site(Backend& backend, const Options& options);

}  // namespace gauger::api
