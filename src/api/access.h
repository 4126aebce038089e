#pragma once

#include <optional>

#include "http/message.h"

// Each says why the request may not be answered, or nothing if it may. A token is empty if none is set.
namespace gauger::api {

std::optional<std::string> refusal_of(const http::Request& request, std::string_view token,
                                      std::string_view ship_token = {});

// Any web site can point its own name at 127.0.0.1, and have a visitor's browser read what needs no token there.
std::optional<std::string> refusal_of_host(const http::Request& request, std::string_view token);

// For a request that writes to the books.
std::optional<std::string> refusal_to_take(const http::Request& request, std::string_view ship_token);

}  // namespace gauger::api
