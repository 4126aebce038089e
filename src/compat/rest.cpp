#include "compat/rest.h"

namespace gauger::compat {

http::Response answer_rest(engine::Feed& /*feed*/, std::string_view /*path*/, const settings::Zone& /*zone*/) {
  return {.status = 501};
}

}  // namespace gauger::compat
