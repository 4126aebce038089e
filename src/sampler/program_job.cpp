#include "sampler/program_job.h"

#include <unistd.h>

namespace gauger::sampler {

using profile::Level;

JobAsProcess::JobAsProcess(const profile::Plan& asked, bool is_at_home, profile::Sink& sink)
    : asked_(asked), plan_(asked), sink_(sink) {
  if (!is_at_home) {
    plan_.pid = ::getpid();
    plan_.ignored = {plan_.pid};
    plan_.descendants_only = false;
  }
  if (std::erase(plan_.levels, Level::kProcess) > 0 && !plan_.has(Level::kSlurm)) plan_.levels.push_back(Level::kSlurm);
}

void JobAsProcess::describe(const profile::Description& description) {
  static constexpr std::string_view kJobPrefix = "slurm.";
  profile::Description passed = description;
  passed.columns.clear();
  for (std::size_t source = 0; source < description.columns.size(); ++source) {
    const profile::Column& column = description.columns[source];
    const auto pass = [&](std::string name) {
      passed.columns.push_back({std::move(name), column.kind, column.unit});
      sources_.push_back(source);
    };
    const bool is_jobs = column.name.starts_with(kJobPrefix);
    if (is_jobs && asked_.has(Level::kProcess)) pass("process." + column.name.substr(kJobPrefix.size()));
    if (!is_jobs || asked_.has(Level::kSlurm)) pass(column.name);
  }
  if (asked_.has(Level::kProcess)) passed.levels[Level::kProcess] = description.levels.at(Level::kSlurm);
  if (!asked_.has(Level::kSlurm)) passed.levels.erase(Level::kSlurm);
  sink_.describe(passed);
}

void JobAsProcess::add(const profile::Row& row) {
  row_ = row;
  row_.values.clear();
  for (const std::size_t source : sources_) row_.values.push_back(row.values[source]);
  sink_.add(row_);
}

}  // namespace gauger::sampler
