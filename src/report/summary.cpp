#include "report/summary.h"

#include "base/error.h"

namespace gauger::report {

Summary summary_of(ledger::Ledger&, const Request&) { throw Error("UNBUILT"); }
std::string render(const Summary&, Format, const settings::Zone&) { throw Error("UNBUILT"); }

std::string answer_summary(ledger::Ledger& ledger, const Request& request) {
  return render(summary_of(ledger, request), request.format, request.query.zone);
}

}  // namespace gauger::report
