#pragma once

#include <compare>
#include <map>
#include <vector>

#include "model/amounts.h"
#include "model/device.h"
#include "model/event.h"
#include "model/process_summary.h"
#include "model/run.h"

namespace gauger {

inline constexpr Seconds kQuarterHour = 15 * kMinute;

// The numbers are stored in ledgers.
enum class SpanKind {
  // A run's holding while an agent watched. With a share of 0, its use of a device that it did not hold.
  kHeld = 0,
  // A run's holding while no agent watched.
  kUnwatched = 1,
  // A whole physical device while an agent watched: the fleet's capacity and energy.
  kCapacity = 2,
  // The unheld part of a device that was lost or had failed.
  kDown = 3,
  // A whole physical device while Prometheus scraped it and no agent watched.
  kScraped = 4,
};

struct SpanKey {
  SpanKind kind = SpanKind::kHeld;
  // Empty for the fleet's kinds.
  std::string run_key;
  std::string device_uuid;
  Seconds started = 0;

  auto operator<=>(const SpanKey&) const = default;
};

// One share of one device for an unbroken time within one UTC day. A longer holding is a span for each day.
struct Span {
  Seconds ended = 0;
  // Of the physical device.
  Share share = 0;
  Share granted = 0;
  std::string source;
  // By the start of their quarter-hour. Only those that have changed.
  std::map<Seconds, Amounts> buckets;
};

// Time in which a run held a device, whether or not the agent saw it. The ledger books what it lacks as unmeasured.
struct Settlement {
  enum class Kind {
    // The scheduler says that it has held the device since `held.from`.
    kRunning,
    // The scheduler says that it ended at `held.to`, so whatever was booked for it later goes.
    kEnded,
    // Its process has lived since `held.from`, so if it held the device when the agent last looked, it still does.
    kResumed,
  };

  Kind kind = Kind::kRunning;
  std::string run_key;
  std::string device_uuid;
  // Of the physical device.
  Share share = 0;
  std::string source;
  Interval held;
};

// The newest events, and summaries of ended processes, that are kept in memory and in a ledger.
inline constexpr std::size_t kMostRecords = 10'000;

// What an agent hands to its ledger. Every figure is absolute, so posting it twice changes nothing.
struct Postings {
  std::string node;
  bool simulated = false;
  Seconds booked_until = 0;
  // By key and by UUID: all that the rest refers to.
  std::map<std::string, Run> runs;
  std::map<std::string, DeviceInfo> devices;
  // By key: the last names of runs that have ended. One that the ledger does not have is passed over.
  std::map<std::string, Run> ended_runs;
  std::map<SpanKey, Span> spans;
  std::vector<Settlement> settlements;
  std::vector<Event> events;
  std::vector<ProcessSummary> processes;

  // Takes in later postings, so that what waits for a ledger grows with buckets and not with time.
  void absorb(Postings&& later);
};

}  // namespace gauger
