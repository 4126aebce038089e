#include "scheduler/scheduler.h"

#include "base/log.h"
#include "base/sleep.h"

namespace gauger::scheduler {
namespace {

// Both together are within a pod's usual grace period.
constexpr Duration kLongestFinish = std::chrono::seconds{15};
constexpr Duration kLongestFarewell = std::chrono::seconds{2};
constexpr Duration kFinishPoll{10};

}  // namespace

void Scheduler::run(const std::stop_token& stop) {
  if (options_.is_dry_run) {
    log_line("this is a dry run, which writes nothing");
    replace_term(std::make_unique<Term>(api_, options_, counts_, clock_, [] { return true; }));
    while (sleep_for(std::chrono::hours{1}, stop)) {
    }
    return replace_term(nullptr);
  }
  while (!stop.stop_requested()) {
    const Duration next = clock_.uptime() + lease_.pause();
    stand_for_election(stop);
    follow_lease();
    sleep_for(next - clock_.uptime(), stop);
  }
  step_down();
}

Scheduler::Standing Scheduler::standing() const {
  Standing standing{.is_leading = lease_.tenure() != 0, .leader = lease_.holder()};
  const std::scoped_lock lock(mutex_);
  if (term_ && (standing.is_leading || options_.is_dry_run)) standing.sight = term_->sight();
  return standing;
}

void Scheduler::stand_for_election(const std::stop_token& stop) {
  const std::string before = lease_.holder();
  try {
    lease_.turn(stop);
    lease_problem_.clear();
  } catch (const std::exception& error) {
    if (stop.stop_requested()) return;
    ++counts_.lease_errors;
    if (lease_problem_ != error.what()) log_line(std::string("cannot take or renew the lease: ") + error.what());
    lease_problem_ = error.what();
  }
  const std::string holder = lease_.holder();
  if (holder != before && holder != options_.identity && !holder.empty()) log_line("the lease is held by " + holder);
}

void Scheduler::follow_lease() {
  const std::uint64_t tenure = lease_.tenure();
  if (tenure == tenure_) return;
  if (term_) log_line("lost the lease");
  replace_term(nullptr);
  tenure_ = tenure;
  if (tenure == 0) return;
  const auto is_leading = [this, tenure] { return lease_.tenure() == tenure; };
  replace_term(std::make_unique<Term>(api_, options_, counts_, clock_, is_leading));
  log_line("leading");
}

void Scheduler::step_down() {
  if (!term_) return;
  term_->wind_down();
  Duration next_renewal = clock_.uptime();
  const auto wait_until = [&](Duration patience, const auto& is_done) {
    const Duration deadline = clock_.uptime() + patience;
    while (!is_done() && clock_.uptime() < deadline && lease_.tenure() == tenure_) {
      if (clock_.uptime() >= next_renewal) {
        next_renewal = clock_.uptime() + lease_.pause();
        stand_for_election({});
      }
      std::this_thread::sleep_for(kFinishPoll);
    }
    return is_done();
  };
  const bool has_finished = wait_until(kLongestFinish, [&] { return !term_->has_open_releases(); });
  wait_until(kLongestFarewell, [&] { return term_->has_announced_all(); });
  replace_term(nullptr);
  // A request in doubt may yet land, which the next leader must see.
  if (!has_finished) return log_line("a release is unfinished, so the lease is left to run out");
  try {
    lease_.give_up();
  } catch (const std::exception& error) {
    log_line(std::string("cannot give up the lease: ") + error.what());
  }
}

// The old one ends outside the lock.
void Scheduler::replace_term(std::unique_ptr<Term> term) {
  const std::scoped_lock lock(mutex_);
  term_.swap(term);
}

}  // namespace gauger::scheduler
