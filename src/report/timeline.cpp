#include "report/timeline.h"

#include "base/error.h"

namespace gauger::report {

std::string answer_timeline(ledger::Ledger&, const Request&) { throw Error("UNBUILT"); }

}  // namespace gauger::report
