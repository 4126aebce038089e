#include "profile/census.h"

#include <sys/resource.h>
#include <unistd.h>

#include "profile/census_capacity.h"
#include "profile/census_demand.h"
#include "profile/census_pss.h"
#include "profile/census_survey.h"
#include "profile/pace.h"

namespace gauger::profile {
namespace census {
namespace {

using namespace std::chrono_literals;

constexpr Duration kUsualPssInterval = 10s;
// At 100 Hz, the clocks of 1,000 sleepers would take a sixth of a CPU.
constexpr Duration kSleepersInterval = 100ms;

std::int64_t descriptors_for(const Plan& plan) {
  // In the watched process they would be taken from its work, and be copied by each of its forks.
  constexpr rlim_t kFew = 48;
  constexpr rlim_t kReserve = 128;
  constexpr rlim_t kMost = 1 << 20;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t spare = std::clamp(limit.rlim_cur, kReserve, kMost) - kReserve;
  const bool is_inside = plan.pid == ::getpid() && std::ranges::count(plan.ignored, plan.pid) == 0;
  return static_cast<std::int64_t>(is_inside ? std::min(spare, kFew) : spare);
}

double seconds_of(CpuTime time) { return static_cast<double>(time.count()) / 1e9; }

class Processes final : public Census {
 public:
  Processes(const Plan& plan, Notify notify)
      : proc_(plan.proc_root, descriptors_for(plan)),
        membership_(plan, proc_),
        notes_(std::move(notify)),
        mounts_(host::parse_mounts(proc_.read(::getpid(), "mountinfo").value_or(""))),
        capacities_(read_capacities(proc_, mounts_, plan.pid)),
        cpu_(plan, "cpu"),
        memory_(plan, "memory"),
        io_(plan, "io"),
        pss_pace_(plan, "pss", kUsualPssInterval),
        ticks_for_sleepers_(std::max<std::int64_t>(1, kSleepersInterval / std::max(plan.interval, kShortestInterval))) {
    for (const Level level : kLevels) {
      if (level != Level::kSystem && plan.has(level)) levels_.push_back(level);
    }
    if (levels_.empty()) return;
    if (::geteuid() != 0 && host::hides_processes(mounts_, plan.proc_root)) notes_.processes_are_hidden();
    const Need first{.now = monotonic_now(), .everything = true, .io_is_on = io_.is_on(), .io = io_.is_on()};
    survey_.emplace(proc_, membership_, mounts_, notes_, static_cast<int>(capacities_.affinity.size()), first);
    if (pss_pace_.is_on()) pss_.emplace(plan.proc_root);
  }

  void describe(Description& description) override {
    description.pid = membership_.watched();
    description.uid = membership_.uid();
    const JobSigns& job = membership_.job();
    description.slurm_job = job.id.empty() ? job.cgroup : job.id;
    description.affinity = capacities_.affinity;
    description.system_cpus = capacities_.system_cpus;
    for (const Level level : levels_) {
      description.levels[level] = capacities_.levels.at(level);
      list_columns(level, [&](std::string_view name, Column::Kind kind, double /*value*/) {
        description.columns.push_back({std::string(to_string(level)).append(".").append(name), kind});
      });
    }
  }

  void read(const Tick& tick, std::span<double> values) override {
    if (!survey_) return;
    const auto is_due = [&](Pace& pace) { return pace.take_turn(tick.monotonic) || (tick.is_mark && pace.is_on()); };
    cpu_is_due_ = is_due(cpu_);
    io_is_due_ = is_due(io_);
    const bool only_counts = !cpu_.is_on() && !memory_.is_on() && !io_.is_on();
    if (is_due(memory_) || cpu_is_due_ || io_is_due_ || only_counts) {
      survey_->tick({.now = tick.monotonic,
                     .everything = tick.is_mark,
                     .io_is_on = io_.is_on(),
                     .io = io_is_due_,
                     .sleepers = ticks_++ % ticks_for_sleepers_ == 0,
                     .reaped_cpu = tick.reaped_cpu});
    } else {
      survey_->find_newcomers(tick.monotonic);
    }
    if (cpu_is_due_ && capacities_.throttling) read_throttling();
    if (pss_) pss_->follow(*survey_, tick.monotonic, pss_pace_.take_turn(tick.monotonic));

    auto next = values.begin();
    for (const Level level : levels_) {
      if (cpu_is_due_) demands_[level].follow(proc_, survey_->total(level).busiest_pid, tick.monotonic);
      list_columns(level, [&](std::string_view /*name*/, Column::Kind /*kind*/, double value) { *next++ = value; });
    }
  }

  bool is_member(int pid, Level level) const override {
    if (level == Level::kSystem) return true;
    const Process* process = survey_ ? survey_->roster().find(pid) : nullptr;
    return process != nullptr && (process->standing.own & set_of(level)) != 0;
  }

 private:
  void read_throttling() {
    const auto now = capacities_.throttling->read();
    if (!throttled_before_) throttled_before_ = now;
    throttled_seconds_ = now ? seconds_of(*now - *throttled_before_) : kUnknown;
  }

  // The one list of the columns, for their names and for their values. Between its turns a collector's gauges keep
  // their values, and its counters are unknown.
  template <class Take>
  void list_columns(Level level, Take take) {
    const Total& total = survey_->total(level);
    const auto gauge = [&](std::string_view name, auto value) {
      take(name, Column::Kind::kGauge, static_cast<double>(value));
    };
    const auto counter = [&](std::string_view name, bool is_read, double value) {
      take(name, Column::Kind::kCounter, is_read ? value : kUnknown);
    };
    gauge("count", total.processes);
    if (cpu_.is_on()) {
      counter("cpu_seconds", cpu_is_due_, seconds_of(survey_->cpu(level)));
      counter("busiest_cpu_seconds", cpu_is_due_, seconds_of(total.busiest));
      gauge("busiest_wanted_cpus", demands_[level].cpus());
      gauge("rank_count", total.ranks.size());
      counter("busiest_rank_cpu_seconds", cpu_is_due_, seconds_of(total.busiest_rank));
      counter("idlest_rank_cpu_seconds", cpu_is_due_, seconds_of(total.idlest_rank));
      if (level == Level::kProcess && capacities_.throttling)
        counter("throttled_seconds", cpu_is_due_, throttled_seconds_);
    }
    if (memory_.is_on()) gauge("rss_bytes", total.resident_pages * page_bytes_);
    if (io_.is_on()) {
      static constexpr std::array<std::string_view, 4> kNames{"read_bytes", "written_bytes", "read_calls",
                                                              "write_calls"};
      const bool is_read = io_is_due_ && (total.some_io_is_read || !total.some_io_is_refused);
      for (std::size_t each = 0; each < kNames.size(); ++each) {
        counter(kNames[each], is_read, static_cast<double>(total.io.counts[each]));
      }
    }
    if (pss_) {
      const Pss::Sum sum = pss_->latest(level);
      if (sum.is_partial) notes_.pss_is_refused(level);
      gauge("pss_bytes", sum.bytes ? static_cast<double>(*sum.bytes) : kUnknown);
    }
  }

  Proc proc_;
  Membership membership_;
  Notes notes_;
  std::vector<host::Mount> mounts_;
  Capacities capacities_;
  std::vector<Level> levels_;
  std::int64_t page_bytes_ = ::sysconf(_SC_PAGESIZE);
  Pace cpu_;
  Pace memory_;
  Pace io_;
  Pace pss_pace_;
  std::int64_t ticks_for_sleepers_;
  std::int64_t ticks_ = 0;
  bool cpu_is_due_ = false;
  bool io_is_due_ = false;
  // Nothing if only `system` is sampled.
  std::optional<Survey> survey_;
  std::optional<Pss> pss_;
  std::map<Level, Demand> demands_;
  std::optional<CpuTime> throttled_before_;
  double throttled_seconds_ = kUnknown;
};

}  // namespace
}  // namespace census

std::unique_ptr<Census> open_census(const Plan& plan, Notify notify) {
  return std::make_unique<census::Processes>(plan, std::move(notify));
}

}  // namespace gauger::profile
