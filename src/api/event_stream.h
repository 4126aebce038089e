#pragma once

#include "engine/event_log.h"
#include "http/message.h"

namespace gauger::api {

// The answer at /api/v1/events. `log` outlives it. Throws UsageError.
http::Response event_stream(const engine::EventLog& log, const http::Request& request);

}  // namespace gauger::api
