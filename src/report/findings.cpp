#include "report/findings.h"

#include "base/error.h"

namespace gauger::report {

std::string answer_findings(ledger::Ledger&, const Request&) { throw Error("UNBUILT"); }

}  // namespace gauger::report
