#pragma once

#include "report/request.h"

namespace gauger::report {

std::string answer_summary(ledger::Ledger& ledger, const Request& request);

}  // namespace gauger::report
