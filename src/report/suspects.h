#pragma once

#include "model/conduct.h"
#include "model/finding_rules.h"

// What the sums of a run's stints rule out, so that few buckets need be read. No finding is lost by it.
namespace gauger::report {

// How much of a run must be read before it is judged.
enum class Suspicion { kNone, kCutBuckets, kAllBuckets };

// From the sums alone. It cannot see an idle stretch between busy hours, which a probe finds.
Suspicion suspect(const Conduct& conduct, Interval window, const FindingRules& rules);

// Every idle stretch that is long enough holds a multiple of this step, and all of the run's devices are idle then.
// So one bucket of one device at each step tells whether there may be one. 0 if the step would be under an hour.
Seconds probe_step(const FindingRules& rules);

// The stints to ask about, if `suspect` did not say kAllBuckets: enough to cover the time in which the run was used.
std::vector<const Stint*> stints_to_probe(const Conduct& conduct, const FindingRules& rules);

}  // namespace gauger::report
