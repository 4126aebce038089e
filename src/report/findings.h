#pragma once

#include "report/request.h"

namespace gauger::report {

std::string answer_findings(ledger::Ledger& ledger, const Request& request);

}  // namespace gauger::report
