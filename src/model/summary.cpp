#include "model/summary.h"

#include "base/text.h"

namespace gauger {

const std::string& JobTotal::id() const {
  for (const std::string* name : {&run.job_alias, &run.owner.job, &run.owner.pod}) {
    if (!name->empty()) return *name;
  }
  return run.key;
}

bool is_failure(std::string_view state) {
  // Slurm's, and then those of Kubernetes and OpenPAI. What was cancelled or preempted did not fail.
  constexpr auto kFailures = std::to_array<std::string_view>(
      {"FAILED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "DEADLINE", "ERROR", "OOMKILLED"});
  return std::ranges::count(kFailures, to_upper(state)) > 0;
}

std::size_t Summary::active_users() const {
  return std::ranges::count_if(users, [](const ReportRow& user) { return !user.labels.front().empty(); });
}

std::size_t Summary::run_count() const {
  std::size_t count = 0;
  for (const StateTotal& state : states) count += state.runs;
  return count;
}

std::optional<StateTotal> Summary::failed() const {
  if (std::ranges::all_of(states, &std::string::empty, &StateTotal::state)) return std::nullopt;
  StateTotal sum;
  for (const StateTotal& state : states) {
    if (!is_failure(state.state)) continue;
    sum.bill += state.bill;
    sum.runs += state.runs;
  }
  return sum;
}

}  // namespace gauger
