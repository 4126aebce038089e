#pragma once

#include <optional>

#include "http/message.h"

namespace gauger::api {

// Why the request may not be answered, or nothing if it may. `token` is empty if none is set.
std::optional<std::string> refusal_of(const http::Request& request, std::string_view token);

}  // namespace gauger::api
