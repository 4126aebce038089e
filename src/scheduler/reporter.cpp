#include "scheduler/reporter.h"

#include "base/sleep.h"
#include "scheduler/conditions.h"
#include "scheduler/events.h"

namespace gauger::scheduler {
namespace {

// Writes come in bursts, as each one after a sleep costs twice the CPU time.
constexpr int kWritesInBurst = 25;
constexpr Duration kBurstGap{250};
constexpr Duration kIdleGap{250};
// The server keeps an Event for an hour, unless it is told otherwise.
constexpr Duration kEventFading = std::chrono::minutes{30};

}  // namespace

Reporter::Reporter(kube::Api& api, const Options& options, Counts& counts, const Clock& clock,
                   std::function<bool()> may_write)
    : api_(api),
      options_(options),
      may_write_(std::move(may_write)),
      announcements_("an Event", counts.events, clock),
      events_("an Event", counts.events, clock, kEventFading),
      conditions_("a pod's condition", counts.conditions, clock),
      statuses_("a PodGroup's status", counts.pod_groups, clock),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Reporter::show(std::shared_ptr<const Picture> picture) {
  const std::scoped_lock lock(mutex_);
  new_picture_.swap(picture);
}

void Reporter::announce(std::vector<Write> events) {
  const std::scoped_lock lock(mutex_);
  std::ranges::move(events, std::back_inserter(new_events_));
  has_announced_all_ = false;
}

bool Reporter::has_announced_all() const {
  const std::scoped_lock lock(mutex_);
  return has_announced_all_;
}

void Reporter::run(const std::stop_token& stop) {
  const Caller caller{api_, options_.request_timeout, stop};
  std::uint64_t writes = 0;
  for (bool is_idle = false; sleep_for(is_idle ? kIdleGap : Duration{}, stop) && !stop.stop_requested();) {
    take_news();
    is_idle = true;
    for (Scribe* scribe : {&announcements_, &conditions_, &events_, &statuses_}) {
      if (may_write_() && scribe->write_next(caller)) {
        is_idle = false;
        if (++writes % kWritesInBurst == 0) sleep_for(kBurstGap, stop);
      } else if (scribe == &announcements_) {
        const std::scoped_lock lock(mutex_);
        has_announced_all_ = new_events_.empty();
      }
    }
  }
}

void Reporter::take_news() {
  std::unique_lock lock(mutex_);
  const auto picture = std::exchange(new_picture_, nullptr);
  std::vector<Write> events = std::exchange(new_events_, {});
  lock.unlock();

  for (Write& event : events) announcements_.add(std::move(event));
  if (!picture) return;
  events_.want(events_of(*picture, options_));
  if (options_.is_dry_run) return;
  conditions_.want(conditions_of(*picture));
  statuses_.want(pod_groups_.statuses_of(*picture));
}

}  // namespace gauger::scheduler
