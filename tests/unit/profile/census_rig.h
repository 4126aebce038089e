#pragma once

#include <gtest/gtest.h>

#include "base/file.h"
#include "profile/census.h"

// Real processes that act on cue, and a census that ticks on cue, so that no test depends on timing.
namespace gauger::profile::rig {

inline constexpr double kMebibyte = 1 << 20;
// What the kernel's rounding can hide of a parent's children.
inline constexpr double kRounding = 0.02;

using Action = std::function<void()>;

// A child of the test. It begins its script at the first `go`.
class Puppet {
 public:
  // `prepare` runs at once.
  explicit Puppet(const Action& script, const Action& prepare = [] {});
  ~Puppet();

  int pid() const { return pid_; }
  // Lets it run until one of its processes calls `hold`, and returns what that says.
  double go();
  // Lets it run, and does not wait.
  void cue();
  // Lets it run until it is a zombie.
  void finish();
  // Returns the CPU seconds that wait4 gives, from the first `go`.
  double reap();

 private:
  int pid_;
  bool is_reaped_ = false;
  double cpu_at_start_ = 0;
  Descriptor cues_;
  Descriptor answers_;
  Descriptor life_;
};

// These are for the scripts.
void hold(double message = 0);
// Until the puppet is destroyed.
[[noreturn]] void linger();
int start(const Action& child);
void await(int pid);
void await_zombie(int pid);
void burn(double seconds);
void write_to_disk(double bytes);
void touch_memory(double bytes);
// Runs a program that lingers, with this environment. `await_program` returns once it does.
[[noreturn]] void run_program_with(std::vector<std::string> environment);
void await_program(int pid);

// Forks and exits cost something too, but less than any child that a test could count twice.
::testing::AssertionResult is_about(double seconds, double burned);
double cpu_of(int pid);
void wait_until(const std::function<bool()>& condition);
// Returns once its clock stands still.
void await_sleep(int pid);
// Whether the kernel counts what `write_to_disk` writes, which it does not on tmpfs.
bool counts_written_bytes();

// Runs a part of a test in a process of its own.
void apart(const Action& body);
// An id that no other process has, as long as this one lives.
unsigned unused_uid();
void become(unsigned uid);
// Apart, and as such a user if we are root.
void without_root(const Action& body);

// A census that has given its first row.
class Watch {
 public:
  explicit Watch(const Plan& plan);
  explicit Watch(const Puppet& puppet) : Watch(Plan{.pid = puppet.pid()}) {}

  // The census is told that `seconds` have passed. It expects that no counter falls.
  Watch& tick(double seconds = 0.1, bool is_mark = false);
  Watch& mark() { return tick(0.1, true); }

  // As if the watched process had said so of its children.
  Watch& tell_reaped(double seconds);

  bool has(const std::string& column) const { return values_.contains(column); }
  double operator[](const std::string& column) const { return values_.at(column); }
  double cpu() const { return values_.at("process.cpu_seconds"); }
  const Census& census() const { return *census_; }
  const Description& description() const { return description_; }
  // A line each.
  const std::string& notes() const { return notes_; }

 private:
  std::string notes_;
  std::unique_ptr<Census> census_;
  Description description_;
  std::chrono::microseconds reaped_cpu_{};
  double now_ = monotonic_now();
  std::map<std::string, double> values_;
};

}  // namespace gauger::profile::rig
