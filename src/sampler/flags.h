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
  // `--reaped MICROSECONDS`: the watched process's `reaped_cpu` at the start. Its input is then as in requests.h.
  std::optional<std::chrono::microseconds> reaped;
  // `--home NODE`: for a sampler on every node of a job, whose processes are then the `process` level. On any other
  // node the plan's PID means nothing.
  std::string home;
  // `--help` and `--version`, with which nothing else is needed or checked.
  bool wants_help = false;
  bool wants_version = false;

  bool operator==(const Flags&) const = default;
};

// Throws UsageError.
Flags parse_flags(const std::vector<std::string>& words);

// Each Python collector is two words: `--python` and `NAME=MODULE:CLASS`, where NAME has no `=`. Python's child hands
// `run` a plugin under each such NAME. One struct can serve them all, as its `open` is given NAME in `setup->name`, and
// `MODULE:CLASS` in `setup->source`. MODULE may be a file's absolute path, so it ends at the last colon.
std::vector<std::string> words_of(const Flags& flags);

}  // namespace gauger::sampler
