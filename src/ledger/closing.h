#pragma once

#include "ledger/billed.h"
#include "ledger/query.h"

// Closing a month fixes its bill. What the books later say otherwise is an adjustment, in the first open month.
namespace gauger::ledger {

// `month.time` is the month in `zone`. Returns false if it was closed already. Throws if it would leave a gap after
// the closed ones, or overlap one.
bool close_month(Ledger& ledger, Closing month, const settings::Zone& zone, const PriceList& prices, Seconds now);

// The holdings of a closed month as they are now, and, taken away, all that has been billed for it. Nothing if they
// agree. Called within a transaction.
void scan_differences(Database& database, const Closing& month, std::span<const Field> fields,
                      const settings::Zone& zone, const PriceList& prices, const TakeLine& take);

// Throws UsageError if `window` is whole months in `zone`, and an edge of it misses a closed month's by some hours. Its
// report would look like a bill, and be none.
void check_zone_of_months(Interval window, const std::vector<Closing>& closings, const settings::Zone& zone);

}  // namespace gauger::ledger
