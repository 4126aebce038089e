#pragma once

#include <thread>

#include "hub/event_feed.h"
#include "hub/stores.h"

namespace gauger::hub {

// Looks at the store each second, on a thread of its own: for new events, for what /metrics and /healthz say, which
// anybody may ask and so must cost the store nothing, and to keep it small.
class Upkeep {
 public:
  struct Status {
    // Why the store cannot be used, if it cannot. The nodes are then unknown, and none is listed.
    std::optional<std::string> ailment;
    std::vector<Presence> nodes;
  };

  // Takes its first look before it returns. `stores` and `events` outlive it.
  Upkeep(Stores& stores, EventFeed& events, const Clock& clock);

  // `on_events` is called when there are new ones, until stop().
  void start(std::function<void()> on_events);
  void stop() { thread_ = {}; }

  Status status() const;

 private:
  void look();
  void tidy();

  Stores& stores_;
  EventFeed& events_;
  const Clock& clock_;
  Duration next_tidying_{};

  mutable std::mutex mutex_;
  Status status_;
  Duration last_look_{};
  std::jthread thread_;
};

}  // namespace gauger::hub
