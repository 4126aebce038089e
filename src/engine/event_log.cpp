#include "engine/event_log.h"

#include "base/text.h"
#include "model/postings.h"

namespace gauger::engine {
namespace {

constexpr std::ptrdiff_t kEventsAtOnce = 64;
constexpr std::ptrdiff_t kEventsToCompare = 64;

// An engine that was killed may have told of events that it never stored, so counting on from the stored ones could
// give an id twice. No engine makes an event each microsecond.
EventId origin_at(Instant now, const std::vector<Event>& earlier) {
  const EventId microseconds = std::chrono::microseconds{now.time_since_epoch()}.count();
  return std::max(microseconds, earlier.empty() ? EventId{1} : earlier.back().id);
}

bool have_same_holders(const Event& one, const Event& other) {
  return one.holders == other.holders || (one.holders && other.holders && *one.holders == *other.holders);
}

// Only XIDs come in bursts.
bool is_repeat(const Event& event, const Event& before) {
  const auto xid_of = [](const Event& one) {
    return one.violation && one.violation->condition == Condition::kXid ? one.violation->value : -1;
  };
  return xid_of(event) >= 0 && xid_of(event) == xid_of(before) && event.device_uuid == before.device_uuid &&
         event.message == before.message && have_same_holders(event, before);
}

}  // namespace

EventLog::EventLog(Instant now, const std::vector<Event>& earlier)
    : origin_(origin_at(now, earlier)), horizon_(earlier.empty() ? origin_ : earlier.front().id - 1), last_(origin_) {
  for (const Event& event : earlier) keep(event);
}

void EventLog::keep(const Event& event) {
  const bool repeats = !events_.empty() && is_repeat(event, *events_.back().rest);
  events_.push_back({event.id, event.time, repeats ? events_.back().rest : copy_of(event)});
}

// The holders are most of an event's size, and a device that is in trouble keeps them from one event to the next.
std::shared_ptr<const Event> EventLog::copy_of(Event event) const {
  const auto oldest = events_.rbegin() + std::min(kEventsToCompare, std::ssize(events_));
  const auto same =
      std::find_if(events_.rbegin(), oldest, [&](const Entry& entry) { return have_same_holders(event, *entry.rest); });
  if (same != oldest) event.holders = same->rest->holders;
  return std::make_shared<const Event>(std::move(event));
}

void EventLog::append(std::vector<Event>& events) {
  if (events.empty()) return;
  const std::lock_guard lock(mutex_);
  for (Event& event : events) {
    event.id = ++last_;
    keep(event);
    if (events_.size() <= kMostRecords) continue;
    horizon_ = events_.front().id;
    events_.pop_front();
  }
  grown_.notify_all();
}

EventId EventLog::last() const {
  const std::lock_guard lock(mutex_);
  return last_;
}

std::vector<Event> EventLog::after(EventId id) const {
  const std::lock_guard lock(mutex_);
  if (id != 0 && (id < horizon_ || id > last_)) return {notice_of_missed(id)};
  const auto first = std::ranges::upper_bound(events_, id, {}, &Entry::id);
  std::vector<Event> events;
  for (const Entry& entry : std::ranges::subrange(first, first + std::min(kEventsAtOnce, events_.end() - first))) {
    Event& event = events.emplace_back(*entry.rest);
    event.id = entry.id;
    event.time = entry.time;
  }
  return events;
}

void EventLog::listen(EventId after, const Listener& hear, const std::stop_token& stop) const {
  while (!stop.stop_requested()) {
    const EventId newest = last();
    const auto events = this->after(after);
    for (const Event& event : events) {
      if (stop.stop_requested()) return;
      hear(event);
      after = event.id;
    }
    std::unique_lock lock(mutex_);
    if (events.empty()) grown_.wait(lock, stop, [&] { return last_ != newest; });
  }
}

Event EventLog::notice_of_missed(EventId after) const {
  Event notice{
      .time = events_.empty() ? Instant{Duration{origin_ / 1000}} : events_.front().time,
      .kind = std::string(kMissedEvents),
      .message = "events after " + std::to_string(after) + " may have been missed, as that id is not known here",
      .id = horizon_};
  if (after >= origin_ && after < horizon_) {
    notice.missed = horizon_ - after;
    notice.message = "missed " + count_of(*notice.missed, "event") + ", as only the newest " +
                     count_of(kMostRecords, "event") + " are kept";
  }
  return notice;
}

}  // namespace gauger::engine
