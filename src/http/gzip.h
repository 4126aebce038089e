#pragma once

#include <string_view>

#include "http/message.h"

namespace gauger::http {

// From the value of an Accept-Encoding header.
bool accepts_gzip(std::string_view encodings);

// With its body compressed, if it is long enough to gain, has an end, and the client accepts that.
Response encoded_for(const Request& request, Response response);

}  // namespace gauger::http
