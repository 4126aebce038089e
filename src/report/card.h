#pragma once

#include "report/request.h"

namespace gauger::report {

std::string answer_card(ledger::Ledger& ledger, const Request& request);

}  // namespace gauger::report
