#include "report/summary.h"

#include "base/error.h"

namespace gauger::report {

std::string answer_summary(ledger::Ledger&, const Request&) { throw Error("UNBUILT"); }

}  // namespace gauger::report
