#include "health/follow.h"

#include <mutex>
#include <thread>

#include "base/sleep.h"
#include "health/policies.h"

namespace gauger::health {
namespace {

constexpr Duration kShortestPause{10};

// Holds each device to a listener's own limits.
class OwnLimits {
 public:
  explicit OwnLimits(PolicyLimits limits) : limits_(limits) {}

  std::vector<Event> crossings(const Snapshot& snapshot) {
    std::vector<Event> events;
    std::erase_if(breaches_, [&](const auto& entry) { return find_device(snapshot, entry.first) == nullptr; });
    for (const auto family : families_of(std::span(snapshot.devices))) {
      const Device& device = family.front();
      Roster roster;
      roster.update(family, snapshot);
      Herald herald(device.info, roster, snapshot.time, snapshot.time, events);
      breaches_[device.info.uuid].check(device, limits_, snapshot.uptime, herald);
    }
    std::erase_if(events, [&](const Event& event) { return !sets_limit(limits_, event.violation->condition); });
    return events;
  }

 private:
  PolicyLimits limits_;
  std::map<std::string, Breaches> breaches_;
};

}  // namespace

void follow_policy(engine::Feed& feed, const Subscription& subscription, const engine::Listener& hear,
                   const std::stop_token& stop, const std::function<void()>& on_ready) {
  // Either thread ends the other when it fails.
  std::stop_source ending;
  const std::stop_callback on_stop(stop, [&] { ending.request_stop(); });

  std::mutex hearing;
  const auto pass_on = [&](const Event& event) {
    const auto& wanted = subscription.conditions;
    if (event.violation && !wanted.empty() && !wanted.contains(event.violation->condition)) return;
    const std::lock_guard lock(hearing);
    if (!ending.stop_requested()) hear(event);
  };
  const auto pass_on_the_engines = [&](const Event& event) {
    const bool counts = event.violation && !sets_limit(subscription.limits, event.violation->condition);
    if (counts || event.kind == kMissedEvents) pass_on(event);
  };

  auto snapshot = feed.snapshot();
  const EventId after = subscription.after.value_or(snapshot->engine.last_event);
  if (on_ready) on_ready();
  if (!subscription.after) {
    for (const Device& device : snapshot->devices) std::ranges::for_each(device.breaches, pass_on_the_engines);
  }

  std::exception_ptr failure;
  std::jthread checker;
  if (subscription.limits != PolicyLimits{}) {
    checker = std::jthread([&, snapshot](const std::stop_token& leave) mutable {
      try {
        for (OwnLimits own(subscription.limits);; snapshot = feed.snapshot()) {
          std::ranges::for_each(own.crossings(*snapshot), pass_on);
          if (!sleep_for(std::max(snapshot->engine.interval, kShortestPause), leave)) return;
        }
      } catch (...) {
        failure = std::current_exception();
        ending.request_stop();
      }
    });
  }
  snapshot.reset();
  feed.listen(after, pass_on_the_engines, ending.get_token());
  checker = {};
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gauger::health
