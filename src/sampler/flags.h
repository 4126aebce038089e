#pragma once

#include "profile/plan.h"

namespace gauger::sampler {

// What gauger-sampler is told on its command line.
struct Flags {
  profile::Plan plan;
  // `--format table`, which `LineReader` reads, in place of JSON.
  bool as_table = false;
  // `--requests`: each byte on standard input asks for a row at once, and the end of the input is the sampler's.
  bool takes_requests = false;
  // `--home NODE`: for a sampler on every node of a job. On any other node the plan's PID means nothing, and the
  // `process` level is the job's processes.
  std::string home;

  bool operator==(const Flags&) const = default;
};

// Throws UsageError.
Flags parse_flags(const std::vector<std::string>& words);
std::vector<std::string> words_of(const Flags& flags);

}  // namespace gauger::sampler
