#pragma once

#include "ledger/periods.h"
#include "ledger/span_store.h"

namespace gauger::ledger {

// How many spans one query asks the buckets of.
inline constexpr std::size_t kSpansInBatch = 512;

// For each span, its part in each of the periods that it touches. The spans are of one UTC day, have one length of
// bucket, and are `kSpansInBatch` at most. Without `with_peaks`, fewer buckets are read, and a peak may be wrong.
std::vector<std::vector<Amounts>> parts_of_spans(Database& database, std::span<const SpanRow> spans,
                                                 const Periods& periods, bool with_peaks);

}  // namespace gauger::ledger
