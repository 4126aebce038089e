#include "sampler/program.h"

#include <sys/resource.h>

#include <cstdio>

#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "sampler/flags.h"
#include "sampler/json_lines.h"
#include "sampler/lines.h"
#include "sampler/program_end.h"
#include "sampler/program_job.h"
#include "sampler/program_streams.h"
#include "sampler/requests.h"

namespace gauger::sampler {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

constexpr std::string_view kHelp =
    R"(Samples the CPU, memory, I/O, network and devices of a process and its descendants. It prints one line of JSON that
describes itself, and then one for each tick. It ends with the process, with its own parent, or at SIGTERM or SIGINT.

Usage: gauger-sampler --pid PID [OPTIONS]

  --pid PID                   The process to watch
  --interval TIME             Between ticks, from 10ms to 1m (1s)
  --levels A,B                Of process, user, slurm and system (process)
  --collectors A,B            Of cpu, memory, io, network, gpu and pss (all but pss)
  --every NAME=TIME           One collector's own interval, from 10ms to 1h
  --library NAME=FILE         Adds a collector of your own, from a shared library
  --python NAME=MODULE:CLASS  The same in Python, which only the monitor subprocess_python runs
  --option NAME.KEY=VALUE     Is handed to that collector of your own
  --descendants-only          The process's own use counts at the system level alone
  --ignore PID,PID            These and their descendants count at the system level alone
  --format json|table         How the lines are written (json)
  --requests                  Takes a row at each byte of standard input, and ends with that input
  --reaped MICROSECONDS       The CPU time of the children that PID has waited for. A request is then a line, which
                              may give that number anew
  --home NODE                 Where PID is. On every node the process level is then the Slurm job's processes
  --proc-root DIR             Where procfs is (/proc)
  --sys-root DIR              Where sysfs is (/sys)
  -h, --help                  Prints this
  --version                   Prints the version

Examples:
  gauger-sampler --pid 4711 --interval 0.1 --levels process
  gauger-sampler --pid $$ --levels process,system --every pss=10s
  gauger-sampler --pid 4711 --library spool=./libspool.so --option spool.folder=inbox > samples.jsonl
)";

void say(std::string_view text) { std::fprintf(stderr, "gauger-sampler: %s\n", printable(text).c_str()); }

// The census keeps a few descriptors for each process.
void raise_descriptor_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

void sample(const Flags& flags, const profile::Plugins& plugins, const Streams& streams) {
  const bool is_folded = flags.as_table && !flags.home.empty();
  const auto write = [&](std::string_view text) { streams.write(is_folded ? folded(text) : text); };
  const auto lines = flags.as_table ? table_writer(write) : json_line_writer(write, say);
  std::optional<JobAsProcess> job;
  const bool is_at_home = flags.home.empty() || flags.home == profile::node_name();
  if (!flags.home.empty()) job.emplace(flags.plan, is_at_home, *lines);

  const Ending ending(streams.output());
  profile::Sampler sampler(job ? job->plan() : flags.plan, job ? *job : *lines, plugins);
  const int input = flags.takes_requests ? streams.input() : -1;
  if (!flags.reaped) return sampler.run(input, {ending.descriptor()});

  if (is_at_home) sampler.tell_reaped(*flags.reaped);
  RequestReader requests;
  sampler.run(input, {ending.descriptor()}, [&](std::string_view bytes) {
    const std::int64_t marks = requests.read(bytes);
    if (is_at_home) sampler.tell_reaped(std::max(*flags.reaped, requests.reaped()));
    return marks;
  });
}

}  // namespace

int run(const std::vector<std::string>& words, const profile::Plugins& plugins) {
  try {
    const Flags flags = parse_flags(words);
    raise_descriptor_limit();
    const Streams streams;
    if (flags.wants_help) {
      streams.write(kHelp);
    } else if (flags.wants_version) {
      streams.write("gauger-sampler " + std::string(version()) + "\n");
    } else {
      sample(flags, plugins, streams);
    }
    return 0;
  } catch (const Streams::ReaderGone&) {
    return 0;
  } catch (const UsageError& error) {
    say(error.what());
    return kWrongUsage;
  } catch (const std::exception& error) {
    say(error.what());
    return kFailure;
  }
}

}  // namespace gauger::sampler
