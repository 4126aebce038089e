#pragma once

#include "ledger/shipment.h"
#include "ledger/span_store.h"

// What a shipment's spans change in the ledger that receives them. Two ledgers can have books of one device at one
// time: a copy, one that was restored, or one that took another's place while jobs ran. Then what was watched stands
// before what was not, and otherwise what came first.
namespace gauger::ledger {

// What the places in a shipment's lists stand for in this ledger.
struct ShipmentIds {
  Id origin = 0;
  std::vector<Id> devices;
  std::vector<Id> runs;
  // For every device of the shipment's nodes: itself, or the one that it is cut from.
  std::map<Id, Id> physical;
};

// Only reads, within a transaction that has locked the nodes. The added spans have no grouping yet, unless they are
// what is left of a stored one. Nothing if a span came as grown and is needed whole.
std::optional<SpanChanges> changes_for(Database& database, const Shipment& shipment, const ShipmentIds& ids);

}  // namespace gauger::ledger
