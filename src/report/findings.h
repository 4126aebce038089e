#pragma once

#include "model/finding.h"
#include "report/request.h"

namespace gauger::report {

// Heeds the request's window, `where`, job, prices, rules and limit, and its parameters `kind` and `rank`.
// It opens a transaction of its own. Throws UsageError.
FindingList findings_of(ledger::Ledger& ledger, const Request& request);

std::string answer_findings(ledger::Ledger& ledger, const Request& request);

}  // namespace gauger::report
