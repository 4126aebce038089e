#include "profile/census_survey.h"

#include <unistd.h>

#include <algorithm>

namespace gauger::profile::census {
namespace {

// A sleeper's memory can be taken from it.
constexpr double kRefreshSeconds = 5;
// /proc and the cgroup are listed in full.
constexpr double kListingSeconds = 10;
// One that has run lately will probably run again, and a sweep to find it costs far more than its clock.
constexpr double kWakefulSeconds = 3;
// With fewer, every clock is read at every tick, however short.
constexpr std::size_t kCrowd = 256;
constexpr std::size_t kFetchedAhead = 4;

}  // namespace

Survey::Survey(Proc& proc, const Membership& membership, const std::vector<host::Mount>& mounts, Notes& notes, int cpus,
               const Need& first)
    : notes_(notes),
      watched_(membership.watched()),
      cpus_(cpus),
      roster_(proc, membership, totals_, [this](Process& process) { welcome(process); }),
      round_(proc, roster_, totals_, membership.watched()),
      births_(proc),
      cgroup_(proc, mounts, roster_, totals_, membership.watched()),
      strays_(proc, roster_, cgroup_),
      need_(first),
      previous_at_(first.now),
      listed_at_(first.now) {
  roster_.consider(births_.find(true), first.now);
  cgroup_.find();
  finish_round();
}

void Survey::welcome(Process& process) {
  poll(process);
  process.io_is_stale = true;
  look_at(process);
  round_.queue_family(process);
}

void Survey::poll(Process& process) {
  if (!std::exchange(process.is_polled, true)) polled_.push_back(&process);
}

void Survey::poll_outsiders() {
  for (const auto& process : roster_.all()) {
    if ((process->standing.own & kCgroup) == 0) poll(*process);
  }
}

void Survey::look_at(Process& process) {
  if (process.is_gone || std::exchange(process.looked_in_tick, ticks_) == ticks_) return;
  const auto clock = cpu_time_of(process.pid);
  if (!clock) {
    round_.bury(process);
  } else if (*clock != process.clock) {
    if ((process.standing.own & kCgroup) != 0) pending_ += *clock - process.clock;
    process.clock = *clock;
    process.ran_at = need_.now;
    process.family_is_stale = process.memory_is_stale = process.io_is_stale = true;
    poll(process);
    round_.queue(process);
  } else if (process.is_stale() && Reader::is_overdue(process, need_)) {
    round_.queue(process);
  }
}

void Survey::look_at_polled() {
  const std::size_t count = polled_.size();
  const bool looks_at_all = need_.sleepers || count < kCrowd;
  // Those that `look_at` adds have been looked at.
  for (std::size_t each = 0; each < count; ++each) {
    __builtin_prefetch(polled_[std::min(each + kFetchedAhead, count - 1)]);
    if (looks_at_all || need_.now - polled_[each]->ran_at < kWakefulSeconds) look_at(*polled_[each]);
  }
}

void Survey::find_newcomers(double now) {
  need_.now = now;
  const bool lists_all = now - listed_at_ >= kListingSeconds;
  roster_.reconsider(now, !lists_all);
  roster_.consider(births_.find(lists_all), now);
  if (births_.has_missed_any()) missed_birth_at_ = need_.missed_birth_at = now;
  if (!lists_all) return;
  listed_at_ = now;
  cgroup_is_due_ = true;
}

void Survey::tick(const Need& need) {
  const double began = monotonic_now();
  const bool was_told = need.reaped_cpu != need_.reaped_cpu;
  need_ = need;
  const bool is_first = ticks_++ == 0;
  need_.everything |= is_first;
  need_.missed_birth_at = missed_birth_at_;
  pending_ = {};
  if (std::exchange(cgroup_is_due_, false) || is_first) {
    cgroup_.find();
    poll_outsiders();
  }

  if (self_ == nullptr) self_ = roster_.find(::getpid());
  if (self_ != nullptr && ((self_->standing.own & kCgroup) != 0)) look_at(*self_);
  const bool had_cgroup = cgroup_.is_found();
  cgroup_.begin_tick();
  if (had_cgroup && !cgroup_.is_found()) poll_outsiders();
  look_at_polled();
  find_newcomers(need.now);
  const bool sweeps = need_.everything || cgroup_.has_unexplained(pending_);
  if (sweeps) {
    for (const auto& process : roster_.all()) look_at(*process);
  }
  if (Process* watched = was_told ? roster_.find(watched_) : nullptr) round_.queue_family(*watched);
  refresh_some();
  finish_round();
  if (strays_.adopt_ours()) finish_round();

  totals_.end_tick();
  cgroup_.end_tick(sweeps, need_.everything);
  if (is_first) {
    totals_.restart();
    cgroup_.restart();
  }
  for (std::size_t level = 0; level < cpu_.size(); ++level) {
    cpu_[level] = std::max(cpu_[level], totals_.of(1U << level).cpu + cgroup_.escaped());
  }
  rest_sleepers();
  previous_at_ = need.now;
  previous_began_ = began;
}

void Survey::refresh_some() {
  const auto& all = roster_.all();
  const auto count = static_cast<double>(all.size());
  refreshes_ += need_.everything ? count : count * (need_.now - previous_at_) / kRefreshSeconds;
  for (refreshes_ = std::min(refreshes_, count); refreshes_ >= 1; --refreshes_) {
    Process& process = *all[next_refreshed_++ % all.size()];
    look_at(process);
    process.needs_memory = process.standing.is_member();
    if (process.needs_memory) round_.queue(process);
  }
}

void Survey::finish_round() {
  const std::chrono::duration<double> most_cpu{(monotonic_now() - previous_began_) * cpus_};
  const Findings findings = round_.finish(need_, std::chrono::duration_cast<CpuTime>(most_cpu));
  strays_.note(findings);
  for (const Process* process : findings.refuse_io) notes_.io_is_refused(*process);
  if (ticks_ > 1 && !cgroup_.is_exclusive()) {
    if (findings.discards_children != nullptr && missed_birth_at_ != kNever) {
      notes_.children_are_discarded(*findings.discards_children);
    }
    if (findings.missed_an_end) notes_.an_end_was_missed();
  }
  if (findings.gone.empty()) return;
  std::erase_if(polled_, [](const Process* process) { return process->is_gone; });
  roster_.forget_gone();

  // A number may have a new owner already.
  std::vector<int> reused = findings.gone;
  std::erase_if(reused, [](int pid) { return !cpu_time_of(pid); });
  if (reused.empty()) return;
  roster_.consider(reused, need_.now);
  finish_round();
}

void Survey::rest_sleepers() {
  if (!cgroup_.is_found() || need_.now - rested_at_ < 1) return;
  rested_at_ = need_.now;
  std::erase_if(polled_, [&](Process* process) {
    // It takes no CPU time of a zombie's to be gone.
    process->is_polled = (process->standing.own & kCgroup) == 0 || need_.now - process->ran_at < kWakefulSeconds ||
                         process->is_stale() || process->family.zombie;
    return !process->is_polled;
  });
}

}  // namespace gauger::profile::census
