#pragma once

#include "model/postings.h"

// What an agent sends to a hub, and what the hub answers. docs/shipping.md has the JSON.
namespace gauger::ledger {

inline constexpr int kShipmentVersion = 1;
inline constexpr std::size_t kMostShipmentBytes = std::size_t{8} << 20;
// Of any text but an event's message and its JSON.
inline constexpr std::size_t kLongestShippedName = 1024;
// By SpanKind.
inline constexpr std::array<std::string_view, 4> kShippedKinds{"held", "unwatched", "capacity", "down"};

// The place of a change among all of one ledger's.
using Revision = std::int64_t;

// How far a hub has one ledger.
struct ShipCursor {
  Revision revision = 0;
  // The last revision at which it had all of the ledger, and the end of the books then. Of a span that has only grown
  // since, it lacks just the later buckets.
  Revision complete_revision = 0;
  Seconds complete_until = 0;

  bool operator==(const ShipCursor&) const = default;
};

struct ShippedDevice {
  std::string node;
  // Its UUID, parent, vendor, model and profile; and with a minor number, which history is matched by, its index.
  DeviceInfo info;
};

struct ShippedRun {
  Run run;
  // If not, it is here for the rows that refer to it, and only fills in names.
  bool changed = true;
};

// `device` and `run` are places in the shipment's lists.
struct ShippedSpan {
  // In the ledger that it comes from; above 0.
  std::int64_t id = 0;
  SpanKind kind = SpanKind::kHeld;
  std::size_t device = 0;
  // Nothing for the fleet's kinds.
  std::optional<std::size_t> run;
  Interval time;
  Share share = 0;
  Share granted = 0;
  std::string source;
  // 900 or 3600; 0 if it has no buckets.
  Seconds bucket_seconds = 0;
  // The hub has its earlier buckets already.
  bool grown = false;
  // By their starts, without a gap, up to its last.
  std::map<Seconds, Amounts> buckets;
};

struct ShippedEvent {
  std::string node;
  std::int64_t milliseconds = 0;
  EventId id = 0;
  std::string kind;
  std::string device_uuid;
  std::string message;
  // As the API gives it. Empty if the event has no id.
  std::string json;
};

struct ShippedProcess {
  std::size_t device = 0;
  std::size_t run = 0;
  // Without its run's key, its device's UUID and its owner.
  ProcessSummary stay;
};

// The rows of one ledger whose revisions are above `after` and at most `until`, as they are now.
struct Shipment {
  // The ledger's name.
  std::string origin;
  bool simulated = false;
  Revision after = 0;
  Revision until = 0;
  // The ledger has no later change.
  bool last = true;
  // The end of each node's books. Only in a last shipment.
  std::map<std::string, Seconds> booked_until;
  std::vector<ShippedDevice> devices;
  std::vector<ShippedRun> runs;
  std::vector<std::int64_t> dropped_spans;
  std::vector<ShippedSpan> spans;
  std::vector<ShippedEvent> events;
  std::vector<ShippedProcess> processes;

  std::size_t rows() const {
    return devices.size() + runs.size() + dropped_spans.size() + spans.size() + events.size() + processes.size();
  }
};

struct Receipt {
  // If not, nothing was stored, and the ledger is to be shipped from `cursor`.
  bool taken = false;
  ShipCursor cursor;
};

// Whether none is negative or absurdly large, and no part is more than its whole.
bool is_sound_bucket(const Amounts& amounts);

std::string shipment_json(const Shipment& shipment);
// Throws UsageError, with the reason, unless all of it is sound and of a version that this gauger knows.
Shipment shipment_from_json(std::string_view text);

std::string receipt_json(const Receipt& receipt);
// Throws if it is no hub's answer.
Receipt receipt_from_json(std::string_view text);
// Why a hub refused, short and fit for a log.
std::string reason_in(std::string_view refusal);

}  // namespace gauger::ledger
