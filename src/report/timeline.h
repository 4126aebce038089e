#pragma once

#include "report/request.h"

namespace gauger::report {

std::string answer_timeline(ledger::Ledger& ledger, const Request& request);

}  // namespace gauger::report
