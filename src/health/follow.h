#pragma once

#include <set>

#include "engine/feed.h"

namespace gauger::health {

struct Subscription {
  // All of them if it is empty.
  std::set<Condition> conditions;
  // Those that are set take the place of the engine's, for this listener alone.
  PolicyLimits limits;
  // Without it: the limits that devices are beyond now, and then all that follows.
  std::optional<EventId> after;
};

// Calls `hear`, one call at a time, with each violation and each notice of missed events until `stop` is asked for.
// `on_ready` is called once nothing that happens can escape it. Throws what the feed throws.
void follow_policy(engine::Feed& feed, const Subscription& subscription, const engine::Listener& hear,
                   const std::stop_token& stop, const std::function<void()>& on_ready = {});

}  // namespace gauger::health
