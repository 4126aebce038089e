#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/run.h"
#include "owners/gres.h"

// What Slurm's commands print. They escape nothing, and a job's name or comment may hold whole look-alike records, so
// each command is given a `mark` to print: a random word that no job can contain.
namespace gauger::owners {

// A row of squeue.
struct JobRow {
  // Without its cluster and key.
  Run run;
  std::optional<Seconds> start;
  // While the job runs, this is its limit.
  std::optional<Seconds> end;
  int restarts = 0;
  bool on_node = false;
};

// What a job holds on one node.
struct JobResources {
  std::vector<Gres> gres;
  int cpus = 0;
};

// A row of sinfo.
struct NodeRow {
  std::vector<Gres> configured;
  std::vector<Gres> used;
  int cpus_used = 0;
  std::string memory_used;

  bool operator==(const NodeRow&) const = default;
};

// The values of `--Format` that the parsers below expect. Times are to be in epoch seconds.
std::string job_format(std::string_view mark);
std::string node_format(std::string_view mark);

// All of these throw Error if the text is not what Slurm prints.
std::vector<JobRow> parse_jobs(std::string_view text, std::string_view mark, const std::string& node);

// Nothing if Slurm has no such node.
std::optional<NodeRow> parse_node(std::string_view text, std::string_view mark);

// From `scontrol --details show job` of that one run, with `mark` printed after each time.
JobResources parse_resources(std::string_view text, std::string_view mark, const Run& run, const std::string& node);

// From `scontrol show config`; empty if it is not there.
std::string parse_setting(std::string_view text, std::string_view name);

}  // namespace gauger::owners
