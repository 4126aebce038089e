#include "engine/watch.h"

namespace gauger::engine {
namespace {

// An agent has more in its ledger.
constexpr std::size_t kMostEndedProcesses = 1000;

}  // namespace

Watch::Watch(Duration interval, const Clock& clock, const Past& past)
    : clock_(clock), events_(clock.now(), past.events), bookkeeper_(interval, past.booked_until) {}

Watch::Entries Watch::record(const std::shared_ptr<const Snapshot>& snapshot) {
  const std::lock_guard lock(mutex_);
  Entries entries{bookkeeper_.record(snapshot), bookkeeper_.take()};
  events_.append(entries.postings.events);
  newest_ = snapshot;
  for (const ProcessSummary& process : entries.postings.processes) {
    ended_.push_back(process);
    if (ended_.size() > kMostEndedProcesses) ended_.pop_front();
  }
  return entries;
}

std::shared_ptr<Snapshot> Watch::own_copy() {
  std::unique_lock lock(mutex_);
  const auto newest = newest_;
  const EventId last_event = events_.last();
  lock.unlock();

  auto shown = std::make_shared<Snapshot>(*newest);
  shown->engine.last_event = last_event;
  const Duration since = clock_.uptime() - shown->uptime;
  for (Device& device : shown->devices) {
    if (device.sample_age) *device.sample_age += since;
  }
  return shown;
}

std::vector<ProcessSummary> Watch::stays_of(int pid) {
  const std::lock_guard lock(mutex_);
  auto stays = bookkeeper_.processes().present(pid, *newest_);
  std::ranges::copy_if(ended_, std::back_inserter(stays), [&](const ProcessSummary& one) { return one.pid == pid; });
  return stays;
}

Duration Watch::since_last_snapshot() {
  const std::lock_guard lock(mutex_);
  return clock_.uptime() - newest_->uptime;
}

}  // namespace gauger::engine
