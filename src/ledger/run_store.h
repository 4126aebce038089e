#pragma once

#include <map>
#include <set>

#include "ledger/rows.h"

// The runs that agents have recorded. All are called within a transaction.
namespace gauger::ledger {

struct RunRow {
  Id id = 0;
  Run run;
};

std::optional<RunRow> find_run(Database& database, std::string_view key);
// By their ids.
std::map<Id, Run> runs_numbered(Database& database, const std::set<Id>& ids);

// Whether the run has an id by which an agent's record of it and an imported one can meet: a job's or a pod's.
inline bool is_job(const Run& run) { return !run.owner.job.empty() || !run.owner.pod_uid.empty(); }
// Whether agents have recorded any such run.
bool has_jobs(Database& database);

// Whether two records may be of one job: its id, alias or pod is the same, and their clusters do not differ.
bool is_same_job(const Run& one, const Run& other);

// Finds the runs, or the claims, that `is_same_job` has to look at. It wants a job, an alias and a pod's UID.
inline constexpr std::string_view kOfJob =
    "(job = ? AND job <> '') OR (job_alias = ? AND job_alias <> '') OR (pod_uid = ? AND pod_uid <> '')";

// Every recorded run of the same job.
std::vector<RunRow> runs_of_job(Database& database, const Run& run);

// What is to be stored when `news` comes for a run. A name is never forgotten, and a final state never undone.
Run brought_up_to_date(const Run& stored, const Run& news);
// Whether a run's hours stay in their roll-ups under the other names.
bool have_same_grouping(const Run& one, const Run& other);

// Makes the run or brings it up to date.
RunRow save_run(Database& database, const Run& run);

// Writes `names` over a stored run, and moves its hours to the roll-ups where they now belong.
void rename_run(Database& database, const RunRow& stored, const Run& names);

// The roll-ups' key for this run on this device.
Id grouping_of(Database& database, const Run& run, Id device_id);
Id grouping_with_model(Database& database, const Run& run, std::string_view model);

}  // namespace gauger::ledger
