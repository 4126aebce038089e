#pragma once

#include <memory>
#include <vector>

#include "model/device.h"
#include "model/policy.h"
#include "model/run.h"

namespace gauger {

// Ids rise by one while an engine runs, and jump ahead when it starts again. 0 is none.
using EventId = std::int64_t;

struct Holder {
  std::string run_key;
  Owner owner;
  // Of the physical device; 0 for one that used it without a share.
  Share share = 0;

  bool operator==(const Holder&) const = default;
};

// The kinds of event that programs act on. docs/events.md has them all.
inline constexpr std::string_view kViolationEvent = "violation";
inline constexpr std::string_view kIncidentOpened = "incident_opened";
inline constexpr std::string_view kIncidentCleared = "incident_cleared";
// Made for one listener, in place of the events that are no longer kept.
inline constexpr std::string_view kMissedEvents = "missed";

struct Event {
  Instant time;
  std::string kind;
  std::string device_uuid;
  std::string message;
  EventId id = 0;
  std::optional<int> device_index;
  // Who held the device then. The events of a burst share one list.
  std::shared_ptr<const std::vector<Holder>> holders;
  std::optional<Violation> violation;
  // Of an incident.
  std::string rule;
  std::optional<std::int64_t> code;
  std::optional<Health> severity;
  // How many events were missed, where that is known.
  std::optional<std::int64_t> missed;
};

}  // namespace gauger
