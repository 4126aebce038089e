#pragma once

#include <memory>
#include <set>

#include "engine/journal.h"
#include "engine/process_journal.h"
#include "engine/span_writer.h"
#include "model/snapshot.h"

namespace gauger::engine {

// What a tick added to the books of one owner.
struct Booking {
  Owner owner;
  Amounts amounts;
};

// Turns a series of Snapshots into Postings by the rules of the books. It reads no clock and no file.
// Each snapshot stands for the whole seconds since the one before it.
class Bookkeeper {
 public:
  // Nothing before `booked_until` is booked again.
  Bookkeeper(Duration interval, Seconds booked_until);

  std::vector<Booking> record(const std::shared_ptr<const Snapshot>& snapshot);

  // All that has changed since the last call.
  Postings take();

  const ProcessJournal& processes() const { return processes_; }

 private:
  using Family = std::span<const Device>;

  // True if the time since the previous snapshot is a gap.
  bool notice_gap(const Snapshot& snapshot);
  void book(const Snapshot& snapshot, Interval time);
  // No job on the family starts or ends within `time`.
  void book_family(Family family, Interval time, std::optional<Int128> energy, const Snapshot& latest);
  void book_tenant(const Tenant& tenant, const Stretch& stretch);
  void settle_ended(const Snapshot& snapshot);
  void name_ended(const Snapshot& snapshot);
  std::optional<Int128> energy_of(const Device& device, Interval time) const;

  Duration tolerance_;
  Seconds booked_until_;
  std::shared_ptr<const Snapshot> previous_;
  // The snapshot at `booked_until_`, unless a gap came since.
  std::shared_ptr<const Snapshot> booked_;
  // Nothing has been booked since the start, or since a gap in which time really passed.
  bool resuming_ = true;
  SpanWriter spans_;
  ProcessJournal processes_;
  std::set<std::string> settled_;
  std::vector<Booking> bookings_;
  Postings postings_;
};

}  // namespace gauger::engine
