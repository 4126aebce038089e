#pragma once

#include <deque>
#include <map>

#include "model/snapshot.h"
#include "views/metrics_condition.h"

// What dcgm-exporter's series need to remember from one snapshot to the next.
namespace gauger::compat {

struct Windows {
  Duration xids = std::chrono::minutes{5};
  Duration clock_events = std::chrono::minutes{5};
  // A clock event is counted once in each period of this length in which it is seen.
  Duration period = std::chrono::seconds{30};
};

// A count of what happened lately. Its memory is bounded, as times within a 256th of the window are merged.
class RecentCount {
 public:
  void add(Instant time, std::uint64_t count, Duration window);
  void forget_until(Instant time);
  std::uint64_t count() const { return count_; }

 private:
  std::deque<std::pair<Instant, std::uint64_t>> additions_;
  std::uint64_t count_ = 0;
};

struct BoardHistory {
  struct Xid {
    // Its tally when we last looked.
    std::uint64_t tally = 0;
    RecentCount recent;
    // Its last occurrence had an incident, so it is over when that is.
    bool had_incident = false;
  };
  struct ClockEvent {
    RecentCount recent;
    std::optional<std::int64_t> counted_period;
    std::uint64_t onsets = 0;
  };

  std::map<int, Xid> xids;
  // By the number of the bit.
  std::map<std::size_t, ClockEvent> clock_events;
  std::optional<std::uint64_t> clock_event_reasons;

  // The XID that best explains the device's state now, or 0.
  int ailing_xid(const Device& board) const;
};

// It reads XIDs from the tallies, so snapshots may be skipped.
class History {
 public:
  explicit History(Windows windows) : windows_(windows) {}

  void observe(const Snapshot& snapshot);
  const BoardHistory& of(const Device& board) const;
  const Windows& windows() const { return windows_; }

 private:
  void count_xids(const Snapshot& snapshot, const Device& board, BoardHistory& history) const;
  void count_clock_events(Instant now, const Device& board, BoardHistory& history) const;

  Windows windows_;
  std::map<std::string, BoardHistory, std::less<>> boards_;
  std::optional<Instant> engine_started_;
};

}  // namespace gauger::compat
