#include "api/page.h"

namespace gauger::api {

http::Response page() { return {500, "text/plain", "UNBUILT"}; }

}  // namespace gauger::api
