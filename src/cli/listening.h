#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "http/address.h"

// Where the commands that serve HTTP do so.
namespace gauger::cli {

// Each of `given` once, or `usual` if there is none. Throws UsageError.
std::vector<http::Address> addresses_in(const std::vector<std::string>& given, std::string_view usual);

void log_listening(std::span<const http::Address> addresses);

}  // namespace gauger::cli
