#pragma once

#include <array>
#include <chrono>

#include "host/proc_text.h"

namespace gauger::host {

using CpuTime = std::chrono::nanoseconds;

// More of /proc/PID/stat: a process's kin, and the children that it has waited for.
struct Family : Stat {
  // Its parent is in the middle of waiting for it.
  bool being_reaped = false;
  int process_group = 0;
  int session = 0;
  // Nearly every process has a page fault, so this shows a child that was too brief for `reaped_cpu`.
  std::uint64_t reaped_faults = 0;
  // User and system time, each rounded down to a clock tick.
  CpuTime reaped_cpu{};
  // The kernel then discards its children, with their figures.
  bool ignores_children = false;
};

std::optional<Family> parse_family(std::string_view text);

// How far `reaped_cpu` can be under the truth.
CpuTime reaped_cpu_rounding();

struct Io {
  // Bytes read from storage and written to it, and then the calls that read and that write.
  std::array<std::int64_t, 4> counts{};

  Io& operator+=(const Io& other);
  // By how much each count is above the other's, or 0.
  Io beyond(const Io& other) const;
  bool operator==(const Io&) const = default;
};

// From /proc/PID/io.
std::optional<Io> parse_io(std::string_view text);

// From /proc/PID/statm.
std::optional<std::int64_t> parse_resident_pages(std::string_view text);

// From /proc/loadavg.
std::optional<int> parse_last_pid(std::string_view text);

// The number after `label` on the line that starts with it, as in smaps_rollup, limits and a cgroup's cpu.stat.
std::optional<std::int64_t> parse_labelled(std::string_view text, std::string_view label);

// From /proc/PID/environ; empty if it is not set.
std::string_view parse_variable(std::string_view environment, std::string_view name);

// The rank that torchrun, an MPI launcher or srun has put in an environment.
std::optional<int> parse_rank(std::string_view environment);

}  // namespace gauger::host
