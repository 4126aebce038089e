#pragma once

#include <set>

#include "ledger/span_store.h"

// What yielding, importing and merging history have in common. All are called within a transaction.
namespace gauger::ledger {

// The rows of `devices` that are, or may be, one physical device.
struct DeviceKin {
  // It and its slices, whatever its node has been called.
  std::vector<Id> same;
  // On its node: those without a UUID if it has one, and else those with one.
  std::vector<Id> neighbours;
  // The neighbours that have its minor number.
  std::vector<Id> namesakes;
};

DeviceKin kin_of(Database& database, const std::string& physical_uuid, const std::string& node);

// An empty one for the id 0.
Run run_numbered(Database& database, Id run_id);

// Writes the part of a span and its buckets that is within `kept`, as a new span.
void save_part(Database& database, SpanRow span, const Buckets& buckets, Interval kept);

// Takes history away, and remembers whose, as their imported rows may now count for more.
class HistoryEraser {
 public:
  explicit HistoryEraser(Database& database) : database_(database) {}

  // Returns how much of it was held.
  DeviceTime erase(std::span<const Id> devices, Interval time, bool only_holdings);
  // For a run whose history has grown.
  void note(Id run_id) { runs_.insert(run_id); }
  // Called before the transaction ends.
  void reconcile_claims();

 private:
  Database& database_;
  std::set<Id> runs_;
};

}  // namespace gauger::ledger
