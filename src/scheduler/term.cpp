#include "scheduler/term.h"

#include "base/log.h"
#include "base/sleep.h"
#include "gang/mirror.h"
#include "scheduler/events.h"

namespace gauger::scheduler {
namespace {

// For what no news tells of: a retry or a pardon that is due, or a watch that is behind.
constexpr Duration kTick{200};
// A burst of news makes one plan, and planning leaves the lock to the watches most of the time.
constexpr Duration kLeastPlanGap{50};
constexpr int kRestPerWork = 3;
constexpr Duration kExplanationGap = std::chrono::seconds{1};

void log_intention(const gang::Release::Placement& placement) {
  const auto& [pod, node, hostname, gang] = placement;
  log_line(std::string(hostname.empty() ? "would bind" : "would pin") + " the pod " + pod->namespace_name + "/" +
           pod->name + (gang.empty() ? "" : " of the gang " + gang) + " to " + node);
}

}  // namespace

Term::Term(std::shared_ptr<kube::Api> api, const Options& options, Counts& counts, const Clock& clock,
           std::function<bool()> is_leading)
    : api_(std::move(api)),
      options_(options),
      counts_(counts),
      clock_(clock),
      is_leading_(std::move(is_leading)),
      sight_{.last_turn = clock.uptime()},
      reporter_(*api_, options, counts, clock, [this] { return is_current_ && is_leading_(); }),
      dispatcher_({.reserve_after = options.reserve_after}),
      errands_(dispatcher_, counts,
               [this](const auto& placed, std::size_t planned) {
                 reporter_.announce(events_of_release(placed, planned, options_));
               }),
      mirror_(gang::mirror_cluster(api_, dispatcher_, mutex_, [this] { news_.notify_one(); })) {
  threads_.emplace_back([this](const std::stop_token& stop) { run_planner(stop); });
  for (std::size_t count = 0; count < kCouriers && !options.is_dry_run; ++count) {
    threads_.emplace_back([this](const std::stop_token& stop) { run_courier(stop); });
  }
}

Term::~Term() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

void Term::wind_down() {
  const std::scoped_lock lock(mutex_);
  is_winding_down_ = true;
}

bool Term::has_open_releases() const {
  const std::scoped_lock lock(mutex_);
  return errands_.has_begun_any();
}

Term::Sight Term::sight() const {
  const std::scoped_lock lock(sight_mutex_);
  return sight_;
}

void Term::run_planner(const std::stop_token& stop) {
  for (std::chrono::nanoseconds rest{}; sleep_for(rest, stop) && !stop.stop_requested();) {
    look(mirror_->status());
    std::unique_lock lock(mutex_);
    const auto began = std::chrono::steady_clock::now();
    const bool may_plan = is_current_ && !is_winding_down_ && is_leading_();
    if (may_plan) plan();
    rest = std::max<std::chrono::nanoseconds>(kLeastPlanGap, kRestPerWork * (std::chrono::steady_clock::now() - began));
    if (!errands_.empty()) work_.notify_one();
    if (!may_plan) continue;
    news_.wait_for(lock, stop, kTick, [&] { return dispatcher_.is_due(clock_.now()); });
    rest -= std::chrono::steady_clock::now() - began;
  }
}

void Term::look(const kube::WatchStatus& status) {
  const std::string obstacle = status.problem.empty() && !status.listed ? Sight{}.obstacle : status.problem;
  is_current_ = obstacle.empty();
  if (std::exchange(notice_, status.notice) != status.notice && !notice_.empty()) log_line(notice_);
  const std::scoped_lock lock(sight_mutex_);
  sight_.last_turn = clock_.uptime();
  if (obstacle == sight_.obstacle) return;
  log_line(obstacle.empty() ? "the view of the cluster is current" : "deciding nothing for now: " + obstacle);
  sight_.obstacle = obstacle;
}

void Term::plan() {
  errands_.pardon(clock_.uptime());
  const bool explains = clock_.uptime() >= next_explanation_;
  if (!dispatcher_.is_due(clock_.now()) && (is_explained_ || !explains)) return;

  const auto began = std::chrono::steady_clock::now();
  for (gang::Release& release : dispatcher_.plan(clock_.now(), explains)) {
    if (options_.is_dry_run) {
      std::ranges::for_each(release.placements, log_intention);
    } else {
      errands_.add(std::move(release));
    }
  }
  is_explained_ = explains;
  if (explains) {
    auto picture = std::make_shared<const Picture>(dispatcher_.verdicts(), dispatcher_.gangs());
    reporter_.show(picture);
    const std::scoped_lock lock(sight_mutex_);
    sight_.picture.swap(picture);
  }
  const auto work = std::chrono::ceil<std::chrono::microseconds>(std::chrono::steady_clock::now() - began);
  if (explains)
    next_explanation_ = clock_.uptime() + kExplanationGap + std::chrono::ceil<Duration>(kRestPerWork * work);
  ++counts_.plans;
  counts_.plan_microseconds += static_cast<std::uint64_t>(work.count());
}

void Term::run_courier(const std::stop_token& stop) {
  const Caller caller{*api_, options_.request_timeout, stop};
  std::unique_lock lock(mutex_);
  std::optional<Errands::Errand> errand;
  const auto find_errand = [&] {
    if (stop.stop_requested() || !is_leading_()) return false;
    errand = errands_.next(clock_.uptime(), is_current_ && !is_winding_down_);
    return errand.has_value();
  };
  while (work_.wait(lock, stop, find_errand)) {
    const Errands::Errand mine = errand.value();
    lock.unlock();
    // Each that finds work wakes the next.
    work_.notify_one();
    const Attempt attempt = place(caller, *mine.placement, *mine.companions, mine.failures > 0);
    lock.lock();
    if (stop.stop_requested()) return;
    errands_.settle(mine, attempt, clock_.uptime());
  }
}

}  // namespace gauger::scheduler
