#pragma once

#include "engine/bookkeeper.h"
#include "engine/event_log.h"

namespace gauger::engine {

// Takes a series of snapshots, and keeps the newest, the events and the processes' summaries for all who ask.
// `record` is called from one thread; the rest from any.
class Watch final : public Feed {
 public:
  // What an agent before this one left in the ledger.
  struct Past {
    Seconds booked_until = 0;
    std::vector<Event> events;
  };
  struct Entries {
    std::vector<Booking> bookings;
    Postings postings;
  };

  // Ask it nothing before the first snapshot is recorded.
  Watch(Duration interval, const Clock& clock, const Past& past);

  // Returns what the snapshot adds to the books.
  Entries record(const std::shared_ptr<const Snapshot>& snapshot);

  // With the age that its readings have now.
  std::shared_ptr<const Snapshot> snapshot() override { return own_copy(); }
  std::shared_ptr<Snapshot> own_copy();
  std::vector<ProcessSummary> process(int pid) override { return of_last_process(stays_of(pid)); }
  void listen(EventId after, const Listener& hear, const std::stop_token& stop) override {
    events_.listen(after, hear, stop);
  }

  // Of every process with this PID that runs or has lately ended.
  std::vector<ProcessSummary> stays_of(int pid);
  const EventLog& events() const { return events_; }
  Duration since_last_snapshot();

 private:
  const Clock& clock_;
  EventLog events_;

  std::mutex mutex_;
  Bookkeeper bookkeeper_;
  std::shared_ptr<const Snapshot> newest_;
  std::deque<ProcessSummary> ended_;
};

}  // namespace gauger::engine
