#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gauger::host {

// From /proc/PID/stat.
struct Stat {
  std::string name;
  // Its first thread has exited. Others may still run.
  bool zombie = false;
  bool kernel_thread = false;
  // 0 if it has none that can be seen.
  int parent = 0;
  std::uint64_t threads = 0;
  std::uint64_t start_ticks = 0;
  // An exec changes it. It is 0 for a reader who may not trace the process.
  std::uint64_t stack_address = 0;

  bool ended() const { return zombie && threads <= 1; }
  bool operator==(const Stat&) const = default;
};

std::optional<Stat> parse_stat(std::string_view text);

// From /proc/PID/status.
std::optional<unsigned> parse_real_uid(std::string_view text);

// The job of a command line such as `slurmstepd: [12.batch]`; empty for any other.
std::string_view parse_step_daemon_title(std::string_view text);

}  // namespace gauger::host
