#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "engine/feed.h"

namespace gauger::engine {

// The newest events, numbered. Each listener keeps its own place, so none can hold up another. For any thread.
class EventLog {
 public:
  // `earlier` are those that an engine before this one left, by rising id.
  EventLog(Instant now, const std::vector<Event>& earlier);

  // Gives each its id.
  void append(std::vector<Event>& events);
  EventId last() const;

  // The next few after that id, or a notice of those that are no longer kept. Go on after the last one's id.
  std::vector<Event> after(EventId id) const;
  // As Feed::listen.
  void listen(EventId after, const Listener& hear, const std::stop_token& stop) const;

 private:
  // The events of a burst differ only in these two, and share the rest.
  struct Entry {
    EventId id;
    Instant time;
    std::shared_ptr<const Event> rest;
  };

  void keep(const Event& event);
  std::shared_ptr<const Event> copy_of(Event event) const;
  Event notice_of_missed(EventId after) const;

  mutable std::mutex mutex_;
  mutable std::condition_variable_any grown_;
  std::deque<Entry> events_;
  // The ids before this engine's first, before the oldest that is kept, and of the newest.
  EventId origin_;
  EventId horizon_;
  EventId last_;
};

}  // namespace gauger::engine
