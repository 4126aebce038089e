#include "model/run.h"

#include "model/field.h"

namespace gauger {

std::string slurm_run_key(std::string_view cluster, std::string_view raw_job_id, Seconds submitted) {
  std::string key = "slurm/";
  if (!cluster.empty()) key.append(cluster).append("/");
  return key.append(raw_job_id).append("/").append(std::to_string(submitted));
}

void fill_unknown(Run& run, const Run& other) {
  for (const Field field : kRunFields) {
    if (value_of(run, field).empty()) value_of(run, field) = value_of(other, field);
  }
  if (!run.submitted) run.submitted = other.submitted;
}

}  // namespace gauger
