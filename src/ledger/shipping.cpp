#include "ledger/shipping.h"

#include "base/error.h"

namespace gauger::ledger {

std::string receive_shipment(Ledger&, std::string_view) { throw Error("UNBUILT"); }

}  // namespace gauger::ledger
