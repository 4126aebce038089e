#pragma once

#include <ostream>
#include <set>

#include "engine/attribution.h"
#include "engine/bookkeeper.h"

namespace gauger {

void PrintTo(const Amounts& amounts, std::ostream* out);

}  // namespace gauger

namespace gauger::test {

// 2026-03-28T00:00:00Z, a day before the clocks go forward in Europe.
inline constexpr Seconds kStart = 1'774'656'000;
inline constexpr std::string_view kA100 = "NVIDIA A100-SXM4-80GB";

// So many seconds of one whole device.
constexpr DeviceTime held(Seconds seconds) { return DeviceTime{kWhole} * seconds; }

// The Slurm job `id` on the cluster `lab`.
Run job_run(const std::string& id, const std::string& user, Seconds submitted);

// A machine whose drivers, processes and scheduler say what the test sets, watched by the real attribution and
// Bookkeeper. It starts at kStart.
class Node {
 public:
  explicit Node(Seconds interval = 10);

  DeviceSample& add_device(const std::string& uuid, std::string_view model = kA100);
  // Of the physical device that was added last.
  DeviceSample& add_slice(const std::string& uuid, Share fraction);
  DeviceSample& device(const std::string& uuid);
  void set_utilization(const std::string& uuid, std::optional<double> ratio);

  // With no identity, it is one that cannot be seen.
  void start_process(const std::string& uuid, ProcessReading reading, std::optional<ProcessIdentity> identity);
  void end_process(int pid);

  // By default, now.
  Allocation& start_job(const std::string& id, const std::string& user, std::vector<Grant> grants,
                        std::optional<Seconds> start = {});
  void end_job(const std::string& id, std::optional<Seconds> end = {});

  Seconds now() const { return to_seconds(seen.time); }
  // Time passes without a tick.
  void pause(Seconds length);
  void step_clock(Seconds length) { seen.time += std::chrono::seconds{length}; }
  const Snapshot& tick();
  // Ticks after each interval, and first now if it has not ticked since it started.
  void run_for(Seconds length);
  // As a new agent does. What was not taken is lost.
  void restart(Seconds booked_until);

  std::vector<ProcessSummary> present(int pid) const { return bookkeeper_.processes().present(pid, *latest_); }
  Postings take() { return bookkeeper_.take(); }

  engine::Observation seen;
  // The devices that do not answer.
  std::set<std::string> hung;
  // The sum of all that the Bookkeeper has returned.
  Amounts booked;

 private:
  Seconds interval_;
  engine::Bookkeeper bookkeeper_;
  std::shared_ptr<const Snapshot> latest_;
  std::string last_physical_;
};

}  // namespace gauger::test
