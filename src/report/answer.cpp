#include "report/answer.h"

#include "views/report_csv.h"
#include "views/report_text.h"
#include "wire/report_json.h"

namespace gauger::report {

std::string answer(ledger::Ledger& ledger, const Request& request) {
  const settings::Zone& zone = request.query.zone;
  if (request.subject == Subject::kJob) {
    const JobCard card = ledger::card_of(ledger, request.query);
    return request.format == Format::kText ? views::card_text(card, zone) : wire::card_json(card, zone);
  }
  const Report report = ledger::report_of(ledger, request.query);
  if (request.format == Format::kText) return views::report_text(report, zone);
  return request.format == Format::kCsv ? views::report_csv(report, zone) : wire::report_json(report, zone);
}

}  // namespace gauger::report
