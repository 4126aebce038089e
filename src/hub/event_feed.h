#pragma once

#include <deque>
#include <mutex>

#include "api/site.h"

namespace gauger::hub {

// The cluster's events in the order in which they reached the store, which numbers them alike for every hub. The newest
// are copied here, as a stream must never wait for the store. For any thread.
class EventFeed {
 public:
  // Numbers what has arrived, and copies it.
  void refresh(ledger::Ledger& books);
  EventId last() const;

  // As Site::events. This outlives the stream.
  api::Site::Stream stream(const std::string& node, std::optional<EventId> after) const;

 private:
  struct Entry {
    EventId id = 0;
    std::string node;
    std::string frame;
  };

  std::string next_frames(const std::string& node, EventId& place) const;

  // One refresh at a time, without holding up the streams.
  std::mutex refreshing_;
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  EventId last_ = 0;
};

// By their own times, newest first.
std::vector<NodeEvent> latest_stored_events(ledger::Ledger& books, std::size_t count);

}  // namespace gauger::hub
