#pragma once

#include <vector>

#include "model/event.h"

namespace gauger::client {

// Reads an agent's server-sent events, however the bytes are cut.
class EventReader {
 public:
  // Those that these bytes complete. Throws an Error if they are not an agent's.
  std::vector<Event> read(std::string_view bytes);

 private:
  std::string unread_;
};

}  // namespace gauger::client
