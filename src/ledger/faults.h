#pragma once

#include <map>

#include "ledger/sql.h"
#include "model/conduct.h"

namespace gauger::ledger {

// By node and UUID.
using Faults = std::map<std::pair<std::string, std::string>, std::vector<Fault>>;

// Those that the stored events tell of, and that touch `time`. Called within a transaction.
Faults faults_during(Database& database, Interval time);

}  // namespace gauger::ledger
