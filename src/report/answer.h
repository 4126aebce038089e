#pragma once

#include "report/request.h"

namespace gauger::report {

// What the command prints and the API sends.
std::string answer(ledger::Ledger& ledger, const Request& request);

}  // namespace gauger::report
