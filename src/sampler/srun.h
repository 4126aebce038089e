#pragma once

#include "sampler/feed.h"

// What is asked of srun, and what it says.
namespace gauger::sampler {

struct Allocation {
  // Ours is first, if we are on one.
  std::vector<std::string> nodes;
  bool has_us = false;
  // Our node's name, or else one that no node has.
  std::string home;
};

// From the environment. Throws an Error outside an allocation, or without srun.
Allocation find_allocation();

// One sampler on each node, beside the job's own steps.
Invocation srun_invocation(const Launch& launch, const Allocation& allocation);

// A task's line, as `--label` gives it.
struct TaskLine {
  std::size_t task = 0;
  std::string_view text;
};
std::optional<TaskLine> parse_task_line(std::string_view line);

// `srun: error: gpu[1-2]: tasks 0-1: Killed`
struct TaskEnds {
  std::vector<std::string> nodes;
  std::vector<std::size_t> tasks;
  std::string how;
};
std::optional<TaskEnds> parse_task_ends(std::string_view line);

}  // namespace gauger::sampler
