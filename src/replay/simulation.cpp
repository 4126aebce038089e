#include "replay/simulation.h"

#include <queue>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "replay/lineup.h"

namespace gauger::replay {
namespace {

constexpr Seconds kNever = INT64_MAX;
constexpr std::size_t kStepsPerProgress = 1024;

class Simulation {
 public:
  Simulation(const std::vector<Job>& jobs, const Nodes& nodes, const Rules& rules, Way way)
      : jobs_(jobs),
        rules_(rules),
        way_(way),
        probe_(nodes, pods_),
        lineup_(nodes, pods_, way == Way::kGangs ? rules.reserve_after : std::nullopt),
        states_(jobs.size()) {
    outcome_.waits.resize(jobs.size());
    admit(gpus_in(nodes) * kWhole);
  }

  // The dispatcher's own deadlines need no step: they only begin a reservation, which starts nobody.
  Outcome run(const std::function<void(double)>& progress) {
    for (Seconds next = next_event(); next != kNever; next = next_event()) {
      outcome_.work += DeviceTime{now_.working} * (next - now_.time);
      now_.time = next;
      for (; !ends_.empty() && ends_.top().first == next; ends_.pop()) end(ends_.top().second);
      if (next == break_at_) break_deadlock();
      for (; !arrivals_.empty() && arrival_of(arrivals_.front()) == next; arrivals_.pop()) arrive(arrivals_.front());
      place();
      look_for_deadlock();
      outcome_.steps.push_back(now_);
      if (progress && outcome_.steps.size() % kStepsPerProgress == 0) {
        progress(static_cast<double>(started_) / static_cast<double>(jobs_.size()));
      }
    }
    if (now_.waiting > 0) throw Error("the planner left jobs waiting on an empty fleet; this is a fault in gauger");
    return std::move(outcome_);
  }

 private:
  struct JobState {
    PodId first = 0;
    std::size_t count = 0;
    std::size_t placed = 0;
    // Of its first pod.
    Seconds created = 0;
    bool was_restarted = false;

    auto pods() const { return std::views::iota(first, first + count); }
  };
  // Its first pod's creation, and the job: the last is the youngest.
  using Jobs = std::set<std::pair<Seconds, std::size_t>>;

  void admit(Share capacity) {
    std::map<std::vector<Room>, bool> fits_by_shape;
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      if (jobs_[job].size() > capacity) continue;
      const PodId first = pods_.size();
      std::vector<Room> shape;
      for (const Pod& pod : cut_into_pods(jobs_[job], job, rules_.gpus_per_pod)) {
        shape.push_back(pods_.emplace_back(pod).room());
      }
      if (std::ssize(pods_) > kMostPods) {
        throw UsageError("there are more than " + count_of(kMostPods, "pod") +
                         "; raise --gpus-per-pod, or give a shorter window");
      }
      placed_at_.resize(pods_.size());
      states_[job] = {first, shape.size()};
      const auto [fits, is_new] = fits_by_shape.try_emplace(std::move(shape));
      if (is_new) fits->second = could_start(job);
      fits->second ? arrivals_.push(job) : pods_.resize(first);
    }
  }

  Seconds arrival_of(std::size_t job) const { return jobs_[job].arrival - jobs_.front().arrival; }

  Seconds next_event() const {
    return std::min({arrivals_.empty() ? kNever : arrival_of(arrivals_.front()),
                     ends_.empty() ? kNever : ends_.top().first, break_at_});
  }

  void arrive(std::size_t job) {
    now_.waiting += jobs_[job].size();
    if (way_ == Way::kPodByPod) return create_pods(job, now_.time, rules_.pod_gap);
    lineup_.add_gang(states_[job].first, states_[job].count, now_.time);
  }

  void create_pods(std::size_t job, Seconds created, Seconds gap) {
    states_[job].created = created;
    for (const PodId id : states_[job].pods()) {
      lineup_.add_alone(id, created);
      last_created_ = std::max(last_created_, created);
      created += gap;
    }
  }

  void place() {
    const auto placements = lineup_.place(now_.time);
    for (const auto& [id, node] : placements) {
      placed_at_[id] = now_.time;
      now_.half_started += pods_[id].task.share;
      JobState& state = states_[pods_[id].job];
      if (++state.placed == state.count) start(pods_[id].job);
    }
    for (const auto& [id, node] : placements) {
      const JobState& state = states_[pods_[id].job];
      if (state.placed == state.count) continue;
      probe_.hold(id, node);
      half_started_.emplace(state.created, pods_[id].job);
      has_holding_changed_ = true;
    }
  }

  void start(std::size_t job) {
    stop_holding(job);
    for (const PodId id : states_[job].pods()) ends_.emplace(now_.time + pods_[id].task.length, id);
    now_.working += jobs_[job].size();
    now_.waiting -= jobs_[job].size();
    outcome_.waits[job] = now_.time - arrival_of(job);
    ++started_;
  }

  void end(PodId id) {
    lineup_.remove(id);
    now_.working -= pods_[id].task.share;
  }

  void stop_holding(std::size_t job) {
    const bool was_half_started = half_started_.erase({states_[job].created, job}) > 0;
    has_holding_changed_ = has_holding_changed_ || was_half_started;
    for (const PodId id : states_[job].pods()) {
      const auto since = std::exchange(placed_at_[id], std::nullopt);
      if (!since) continue;
      if (was_half_started) probe_.let_go(id);
      const Task& task = pods_[id].task;
      const DeviceTime held = DeviceTime{task.share} * (now_.time - *since);
      outcome_.lost += {{.allocated = held}, task.per_hour ? held : 0, held * task.per_hour.value_or(0)};
      now_.half_started -= task.share;
    }
  }

  // If all running work ended.
  bool could_start(std::size_t job) {
    std::vector<PodId> lacking;
    for (const PodId id : states_[job].pods()) {
      if (!placed_at_[id]) lacking.push_back(id);
    }
    return probe_.fits(lacking);
  }

  bool are_stuck(const Jobs& jobs) {
    return !jobs.empty() && std::ranges::none_of(jobs, [&](const auto& one) { return could_start(one.second); });
  }

  void look_for_deadlock() {
    if (break_at_ != kNever || !std::exchange(has_holding_changed_, false) || !are_stuck(half_started_)) return;
    stuck_ = half_started_;
    break_at_ = now_.time + rules_.deadlock_timeout;
    ++outcome_.deadlocks;
  }

  void break_deadlock() {
    // Pods of mixed sizes may have found a packing that the probe did not.
    std::erase_if(stuck_, [&](const auto& one) { return !half_started_.contains(one); });
    for (; are_stuck(stuck_); stuck_.erase(std::prev(stuck_.end()))) restart(stuck_.rbegin()->second);
    break_at_ = kNever;
    has_holding_changed_ = true;
  }

  // Its pods come back side by side, behind all others, so that they cannot interleave with the same ones again.
  void restart(std::size_t job) {
    JobState& state = states_[job];
    stop_holding(job);
    for (const PodId id : state.pods()) lineup_.remove(id);
    state.placed = 0;
    outcome_.restarted_jobs += std::exchange(state.was_restarted, true) ? 0 : 1;
    create_pods(job, std::max(now_.time, last_created_ + 1), 0);
  }

  const std::vector<Job>& jobs_;
  const Rules& rules_;
  const Way way_;
  std::vector<Pod> pods_;
  // It has the pods of the half-started jobs.
  Probe probe_;
  Lineup lineup_;

  std::vector<JobState> states_;
  // By pod, until its job starts.
  std::vector<std::optional<Seconds>> placed_at_;
  std::queue<std::size_t> arrivals_;
  std::priority_queue<std::pair<Seconds, PodId>, std::vector<std::pair<Seconds, PodId>>, std::greater<>> ends_;
  Seconds last_created_ = 0;
  std::size_t started_ = 0;

  Jobs half_started_;
  bool has_holding_changed_ = false;
  Jobs stuck_;
  Seconds break_at_ = kNever;

  Step now_;
  Outcome outcome_;
};

}  // namespace

Outcome simulate(const std::vector<Job>& jobs, const Nodes& nodes, const Rules& rules, Way way,
                 const std::function<void(double)>& progress) {
  return Simulation(jobs, nodes, rules, way).run(progress);
}

}  // namespace gauger::replay
