#include "report/findings.h"

#include "base/error.h"

namespace gauger::report {

FindingList findings_of(ledger::Ledger&, const Request&) { return {}; }  // UNBUILT

std::string answer_findings(ledger::Ledger&, const Request&) { throw Error("UNBUILT"); }

}  // namespace gauger::report
