#include "report/card.h"

#include "views/report_text.h"
#include "wire/report_json.h"

namespace gauger::report {

std::string answer_card(ledger::Ledger& ledger, const Request& request) {
  const settings::Zone& zone = request.query.zone;
  const JobCard card = ledger::card_of(ledger, request.query);
  return request.format == Format::kText ? views::card_text(card, zone) : wire::card_json(card, zone);
}

}  // namespace gauger::report
