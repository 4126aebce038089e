#include "scheduler/errands.h"

#include "base/log.h"

namespace gauger::scheduler {
namespace {

constexpr Duration kFirstRetry{200};
constexpr Duration kLongestRetry = std::chrono::seconds{15};
constexpr Duration kFirstHindrance = std::chrono::seconds{2};
constexpr Duration kLongestHindrance = std::chrono::minutes{1};

bool overlap(const std::set<std::string>& one, const std::set<std::string>& other) {
  return std::ranges::any_of(one, [&](const std::string& gang) { return other.contains(gang); });
}

}  // namespace

void Errands::add(gang::Release release) {
  Job& job = queued_.emplace_back(Job{std::move(release)});
  for (std::size_t place = 0; const gang::Release::Placement& placement : job.release.placements) {
    if (!placement.gang.empty()) job.gangs.insert(placement.gang);
    const bool is_suspect = refused_.contains(placement.pod->uid);
    job.unsent.insert(is_suspect ? job.unsent.begin() : job.unsent.end(), place++);
    job.suspects += is_suspect ? 1 : 0;
  }
}

std::optional<Errands::Errand> Errands::next(Duration now, bool may_begin) {
  // Calls that hang again and again must leave couriers for the other gangs.
  if (!retries_.empty() && retries_.begin()->first <= now && retries_under_way_ < kCouriers / 2) {
    ++retries_under_way_;
    ++counts_.retries;
    return retries_.extract(retries_.begin()).mapped();
  }
  const auto may_send = [](const Job& job) {
    const bool is_held_back = job.has_refusal || (job.suspects > 0 && job.sent >= job.suspects);
    return !job.unsent.empty() && (!job.placed.empty() || !is_held_back);
  };
  if (const auto job = std::ranges::find_if(begun_, may_send); job != begun_.end()) return take_from(job);
  if (may_begin && begin_one()) return take_from(std::prev(begun_.end()));
  return std::nullopt;
}

bool Errands::begin_one() {
  // A gang's later release counts on the earlier one, which is sure only once a pod of it has its node.
  std::set<std::string> unsure;
  for (const Job& job : begun_) {
    if (job.placed.empty()) unsure.insert(job.gangs.begin(), job.gangs.end());
  }
  for (auto job = queued_.begin(); job != queued_.end();) {
    if (overlap(job->gangs, unsure)) {
      ++job;
    } else if (dispatcher_.confirm(job->release)) {
      begun_.splice(begun_.end(), queued_, job);
      return true;
    } else {
      Job lapsed = std::move(*job);
      queued_.erase(job);
      // Confirming has withdrawn them.
      lapsed.unsent.clear();
      call_off(lapsed);
      job = queued_.begin();
    }
  }
  return false;
}

Errands::Errand Errands::take_from(std::list<Job>::iterator job) {
  const std::size_t place = job->unsent.front();
  job->unsent.pop_front();
  ++job->sent;
  ++job->open;
  return {&job->release.placements[place], &job->release.companions, 0, job};
}

void Errands::settle(Errand errand, const Attempt& attempt, Duration now) {
  const gang::Pod& pod = *errand.placement->pod;
  Job& job = *errand.job;
  if (errand.failures > 0) --retries_under_way_;
  if (attempt.result == Attempt::Result::kInDoubt) {
    if (++errand.failures == 1) {
      log_line("cannot place the pod " + pod.namespace_name + "/" + pod.name + " yet: " + attempt.cause);
    }
    retries_.emplace(now + back_off(errand.failures, kFirstRetry, kLongestRetry), errand);
    return;
  }
  if (attempt.result == Attempt::Result::kPlaced) {
    job.placed.push_back(*errand.placement);
    refused_.erase(pod.uid);
    ++(errand.placement->hostname.empty() ? counts_.pods_bound : counts_.pods_pinned);
  } else {
    job.has_refusal = true;
    refuse(pod, attempt.cause, now);
  }

  if (--job.open > 0 || (!job.placed.empty() && !job.unsent.empty())) return;
  if (job.placed.empty()) {
    call_off(job);
  } else {
    ++counts_.releases;
    on_finished_(job.placed, job.release.placements.size());
  }
  begun_.erase(errand.job);
}

void Errands::refuse(const gang::Pod& pod, const std::string& cause, Duration now) {
  Refused& refused = refused_[pod.uid];
  if (++refused.times == 1) log_line("cannot place the pod " + pod.namespace_name + "/" + pod.name + ": " + cause);
  refused.until = now + back_off(refused.times, kFirstHindrance, kLongestHindrance);
  ++counts_.refusals;
  dispatcher_.withdraw(pod.uid);
  dispatcher_.hinder(pod.uid, "could not be given its node: " + cause);
}

void Errands::pardon(Duration now) {
  std::erase_if(refused_, [&](const auto& one) { return dispatcher_.pod(one.first) == nullptr; });
  for (auto& [uid, refused] : refused_) {
    if (!refused.until || now < *refused.until) continue;
    refused.until.reset();
    dispatcher_.hinder(uid, "");
  }
}

void Errands::call_off(const Job& job) {
  withdraw_unsent(job);
  std::erase_if(queued_, [&](const Job& later) {
    const bool counted_on_it = overlap(later.gangs, job.gangs);
    if (counted_on_it) withdraw_unsent(later);
    return counted_on_it;
  });
}

void Errands::withdraw_unsent(const Job& job) {
  for (const std::size_t place : job.unsent) dispatcher_.withdraw(job.release.placements[place].pod->uid);
  ++counts_.releases_called_off;
}

}  // namespace gauger::scheduler
