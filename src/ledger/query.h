#pragma once

#include "ledger/ledger.h"
#include "model/report.h"
#include "settings/zone.h"

namespace gauger::ledger {

// Met by any of its values. An empty value is an unknown label.
struct Filter {
  Field field = Field::kUser;
  std::vector<std::string> values;
};

struct Query {
  // Where one is not given, the books' own.
  std::optional<Seconds> from;
  std::optional<Seconds> to;
  std::vector<Field> by;
  std::vector<Filter> where;
  // If given, only this job, with the tasks of its array or the parts that it is made of.
  std::string job;
  settings::Zone zone{"UTC"};
  PriceList prices;
  std::size_t most_rows = 1'000'000;
};

// The query's, with the ends that it leaves open taken from the books' extent.
std::optional<Interval> window_of(const Query& query, std::optional<Interval> books);

// Called within a transaction. Closed months are as they were billed. With `query.job` they are as they are now, and
// the fleet is left out.
Report read_report(Ledger& ledger, const Query& query);

// Both see the ledger at one moment, whatever is written meanwhile.
Report report_of(Ledger& ledger, const Query& query);
// For `query.job`. Throws NotFound if it held nothing.
JobCard card_of(Ledger& ledger, Query query);

}  // namespace gauger::ledger
