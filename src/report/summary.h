#pragma once

#include "model/summary.h"
#include "report/request.h"

// The utilisation report.
namespace gauger::report {

Summary summary_of(ledger::Ledger& ledger, const Request& request);

// The HTML is one file with no script, SVG or outside part, and is fit to be the body of a mail.
std::string render(const Summary& summary, Format format, const settings::Zone& zone);

std::string answer_summary(ledger::Ledger& ledger, const Request& request);

}  // namespace gauger::report
