#pragma once

#include "http/message.h"

namespace gauger::api {

// The web page, whole in one answer. It holds no data.
http::Response page();
// The OpenAPI description of the routes.
http::Response openapi();

}  // namespace gauger::api
