#include "report/answer.h"

#include "report/card.h"
#include "report/findings.h"
#include "report/summary.h"
#include "report/timeline.h"
#include "views/report_csv.h"
#include "views/report_text.h"
#include "wire/report_json.h"

namespace gauger::report {

std::string answer(ledger::Ledger& ledger, const Request& request) {
  if (request.subject == Subject::kJob) return answer_card(ledger, request);
  if (request.subject == Subject::kFindings) return answer_findings(ledger, request);
  if (request.subject == Subject::kTimeline) return answer_timeline(ledger, request);
  if (request.is_summary) return answer_summary(ledger, request);
  const settings::Zone& zone = request.query.zone;
  Report report = ledger::report_of(ledger, request.query);
  if (request.limit) report.keep_first(*request.limit);
  if (request.format == Format::kText) return views::report_text(report, zone);
  return request.format == Format::kCsv ? views::report_csv(report, zone) : wire::report_json(report, zone);
}

}  // namespace gauger::report
