#pragma once

#include "ledger/ledger.h"
#include "ledger/shipment.h"

// How an agent's ledger reaches a hub's.
namespace gauger::ledger {

// Takes all of a shipment or none, and returns the JSON that answers it. Throws UsageError if it is malformed, or from
// a newer gauger.
std::string receive_shipment(Ledger& ledger, std::string_view body);

}  // namespace gauger::ledger
