#pragma once

#include <string_view>

#include "http/message.h"

namespace gauger::http {

// zlib's levels. The higher ones cost JSON far more time than they save bytes.
enum class Effort { kLeast = 1, kUsual = 4 };

std::string gzipped(std::string_view text, Effort effort = Effort::kUsual);
// Throws if it is damaged, or would be longer than `most_bytes`.
std::string gunzipped(std::string_view packed, std::size_t most_bytes);

// From the value of an Accept-Encoding header.
bool accepts_gzip(std::string_view encodings);

// With its body compressed, if it is long enough to gain, has an end, and the client accepts that.
Response encoded_for(const Request& request, Response response);

}  // namespace gauger::http
