#pragma once

#include "ledger/ledger.h"

// How an agent's ledger reaches a hub's.
namespace gauger::ledger {

inline constexpr std::size_t kMostShipmentBytes = std::size_t{8} << 20;

// Takes all of a shipment or none, and returns the JSON that answers it. Throws UsageError if it is malformed, or from
// a newer gauger.
std::string receive_shipment(Ledger& ledger, std::string_view body);

}  // namespace gauger::ledger
