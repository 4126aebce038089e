#include "report/card.h"

#include "report/findings.h"
#include "views/findings_text.h"
#include "views/report_text.h"
#include "wire/report_json.h"

namespace gauger::report {

std::string answer_card(ledger::Ledger& ledger, const Request& request) {
  const settings::Zone& zone = request.query.zone;
  const JobCard card = ledger::card_of(ledger, request.query);
  // The books may have grown since the card was read.
  Request of_card = request;
  of_card.query.from = card.runs.window->from;
  of_card.query.to = card.runs.window->to;
  const FindingList list = findings_of(ledger, of_card);
  if (request.format != Format::kText) return wire::card_json(card, zone, list.findings);
  return views::card_text(card, zone) + views::findings_on_card(list);
}

}  // namespace gauger::report
