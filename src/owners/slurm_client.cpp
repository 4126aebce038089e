#include "owners/slurm_client.h"

#include <unistd.h>

#include <random>

#include "base/error.h"
#include "base/text.h"

namespace gauger::owners {
namespace {

// A client gives up on a silent controller by itself, after about ten seconds, and says more than we could.
constexpr Duration kTimeout = std::chrono::seconds{30};

// Anybody may read a running command's arguments, so a mark serves once. Slurm allows a time format of 31 bytes.
std::string new_mark() {
  std::random_device random;
  std::string mark = "@";
  while (mark.size() < 17) mark += static_cast<char>('a' + random() % 26);
  return mark;
}

}  // namespace

// SLURM_BITSTR_LEN would cut a long list of indices short.
SlurmClient::SlurmClient(Runner run)
    : run_(std::move(run)), environment_{"SLURM_CLUSTERS", "SLURM_BITSTR_LEN=0", "LC_ALL=C"} {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const auto name = split(*variable, '=').front();
    if (name.starts_with("SQUEUE_") || name.starts_with("SINFO_") || name.starts_with("SCONTROL_"))
      environment_.emplace_back(name);
  }
}

std::string SlurmClient::ask(std::vector<std::string> arguments, const std::string& after_times) const {
  Invocation invocation{std::move(arguments), environment_, kTimeout};
  invocation.environment.push_back("SLURM_TIME_FORMAT=%s" + after_times);
  return run_(invocation);
}

std::vector<std::string> SlurmClient::node_names() const {
  const std::string text = ask({"scontrol", "show", "aliases"});
  if (trim(text).empty()) return {};
  const auto names = split(trim(text), ' ');
  return {names.begin(), names.end()};
}

ClusterFacts SlurmClient::cluster() const {
  const std::string text = ask({"scontrol", "--local", "show", "config"});
  ClusterFacts facts{.name = parse_setting(text, "ClusterName"),
                     .version = parse_setting(text, "SLURM_VERSION"),
                     .private_jobs = parse_setting(text, "PrivateData").find("jobs") != std::string::npos};
  if (facts.name.empty()) throw Error("scontrol show config names no cluster");
  return facts;
}

// `scontrol show node` would fetch every node of the cluster.
std::optional<NodeRow> SlurmClient::node(const std::string& node) const {
  const std::string mark = new_mark();
  return parse_node(
      ask({"sinfo", "--local", "--all", "--noheader", "--Node", "--nodes=" + node, "--Format=" + node_format(mark)}),
      mark);
}

std::vector<JobRow> SlurmClient::jobs(const std::string& filter, const std::string& node) const {
  const std::string mark = new_mark();
  return parse_jobs(
      ask({"squeue", "--local", "--all", "--noheader", "--states=all", filter, "--Format=" + job_format(mark)}), mark,
      node);
}

std::optional<JobRow> SlurmClient::job(const std::string& raw_id, const std::string& node) const {
  try {
    // The id of an array, or of a heterogeneous job, brings all of its parts.
    for (JobRow& row : jobs("--jobs=" + raw_id, node)) {
      if (row.run.owner.job == raw_id) return std::move(row);
    }
  } catch (const Error& error) {
    if (std::string_view(error.what()).find("Invalid job id") == std::string_view::npos) throw;
  }
  return std::nullopt;
}

std::vector<JobRow> SlurmClient::all_jobs(const std::string& node) const { return jobs("--nodelist=" + node, node); }

JobResources SlurmClient::resources(const Run& run, const std::string& node) const {
  const std::string mark = new_mark();
  const std::string& id = run.job_alias.empty() ? run.owner.job : run.job_alias;
  return parse_resources(ask({"scontrol", "--local", "--all", "--details", "show", "job", id}, mark), mark, run, node);
}

}  // namespace gauger::owners
