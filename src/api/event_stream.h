#pragma once

#include "api/site.h"

namespace gauger::api {

// One server-sent event.
std::string frame_of(const Event& event, const std::string& node);

// The answer at /api/v1/events. `site` outlives it. Throws UsageError.
http::Response event_stream(Site& site, const http::Request& request);

}  // namespace gauger::api
