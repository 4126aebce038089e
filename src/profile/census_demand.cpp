#include "profile/census_demand.h"

#include <utility>

#include "base/text.h"

namespace gauger::profile::census {
namespace {

// The kernel books a wait only when it ends, so a shorter time would be rough.
constexpr double kSecondsBetweenReadings = 0.35;
// With less of the work than this, the main thread's waits say nothing of the others'.
constexpr double kLeastShareOfMainThread = 0.1;
// The scheduler lets a thread that computes run for 0.75 ms or more. One with shorter turns gives them up itself, and
// its time in the run queue is the delay of waking.
constexpr double kShortestTurnOfALoop = 0.0005;

}  // namespace

// `schedstat` has the main thread's nanoseconds on a CPU, those in a run queue, and its turns.
Demand::Reading Demand::read(const Proc& proc, int pid, double now) {
  const std::string text = proc.read(pid, "schedstat").value_or("");
  const std::vector<std::string_view> fields = split(text, ' ');
  const auto clock = cpu_time_of(pid);
  if (fields.size() < 3 || !clock) return {.time = now};
  const auto seconds = [](std::string_view field) { return parse_number<double>(field).value_or(kUnknown) / 1e9; };
  return {.pid = pid,
          .time = now,
          .all_threads_ran = std::chrono::duration<double>(*clock).count(),
          .main_thread_ran = seconds(fields[0]),
          .main_thread_waited = seconds(fields[1]),
          .main_thread_turns = parse_number<double>(trim(fields[2])).value_or(kUnknown)};
}

void Demand::follow(const Proc& proc, int pid, double now) {
  if (now - last_.time < kSecondsBetweenReadings) return;
  cpus_ = kUnknown;
  const Reading before = std::exchange(last_, pid == 0 ? Reading{} : read(proc, pid, now));
  if (last_.pid == 0 || last_.pid != before.pid) return;
  const double all = last_.all_threads_ran - before.all_threads_ran;
  const double ran = last_.main_thread_ran - before.main_thread_ran;
  const double waited = last_.main_thread_waited - before.main_thread_waited;
  const bool computes = ran >= (last_.main_thread_turns - before.main_thread_turns) * kShortestTurnOfALoop;
  if (computes && ran > 0 && waited >= 0 && ran >= all * kLeastShareOfMainThread && all > 0) {
    cpus_ = all * (1 + waited / ran) / (now - before.time);
  }
}

}  // namespace gauger::profile::census
