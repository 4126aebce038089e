#include "owners/job_book.h"

#include <algorithm>

#include "base/error.h"

namespace gauger::owners {
namespace {

// How far the controller's clock may be ahead of ours. An end beyond that is a time limit.
constexpr Seconds kClockSkew = 30;

enum class Phase { kWaiting, kHolding, kEnding, kEnded };

Phase phase_of(const std::string& state) {
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, state) > 0;
  };
  // A suspended job keeps its devices.
  if (is_any({"RUNNING", "SUSPENDED", "CONFIGURING", "STOPPED", "RESIZING", "SIGNALING"})) return Phase::kHolding;
  if (is_any({"PENDING", "SPECIAL_EXIT", "RESV_DEL_HOLD", "EXPEDITING"}) || state.starts_with("REQUEUE"))
    return Phase::kWaiting;
  return is_any({"COMPLETING", "STAGE_OUT"}) ? Phase::kEnding : Phase::kEnded;
}

bool holds_node(const JobRow& row) { return row.on_node && row.start && phase_of(row.run.state) == Phase::kHolding; }

std::optional<Seconds> real_end(const JobRow& row, Seconds now) {
  const Phase phase = phase_of(row.run.state);
  const bool real = phase == Phase::kEnded || (phase == Phase::kEnding && row.end <= now + kClockSkew);
  return real ? row.end : std::nullopt;
}

}  // namespace

bool JobBook::lacks_holdings(const JobRow& row) const {
  const auto known = entries_.find(row.run.key);
  if (!holds_node(row)) return false;
  return known == entries_.end() || !known->second.fault.empty() || known->second.closed_at;
}

void JobBook::record(const JobRow& row, std::optional<Holdings> holdings, Seconds now) {
  for (auto& [key, entry] : entries_) {
    if (entry.job() != row.run.owner.job || key == row.run.key || entry.settled) continue;
    entry.last_seen = std::min(entry.last_seen, row.run.submitted.value_or(now));
    close_as_requeued(entry, now);
  }
  if (holds_node(row)) return record_running(row, std::move(holdings), now);

  auto known = entries_.find(row.run.key);
  if (known == entries_.end()) {
    // It ended before we saw it, and Slurm no longer says what it held. Its record still names it.
    if (!row.on_node || !row.start || real_end(row, now) <= now - kKeptAfterEnd) return;
    known =
        entries_
            .emplace(row.run.key, Entry{.allocation = {.run = row.run, .start = *row.start}, .restarts = row.restarts})
            .first;
  }
  record_end(known->second, row, now);
}

void JobBook::record_running(const JobRow& row, std::optional<Holdings> holdings, Seconds now) {
  Entry& entry = entries_[row.run.key];
  if (holdings) entry = {.resources = std::move(holdings->resources), .fault = std::move(holdings->fault)};
  entry.allocation = {.run = row.run, .start = *row.start, .grants = std::move(entry.allocation.grants)};
  entry.restarts = row.restarts;
  entry.last_seen = now;
  entry.has_cgroup = cgroups_.contains(entry.job());
  entry.lost_cgroup = false;
}

void JobBook::record_end(Entry& entry, const JobRow& row, Seconds now) {
  const Phase phase = phase_of(row.run.state);
  if (entry.settled) return;
  // A requeued job keeps its submit time until its processes are gone, but its other times are already wiped.
  if (row.restarts > entry.restarts || phase == Phase::kWaiting) return close_as_requeued(entry, now);

  close(entry, real_end(row, now), now);
  entry.allocation.run = row.run;
  entry.allocation.run.finished = phase == Phase::kEnded;
  // One that still holds other nodes has been shrunk.
  entry.settled = phase != Phase::kEnding;
}

void JobBook::close(Entry& entry, std::optional<Seconds> end, Seconds now) {
  Allocation& allocation = entry.allocation;
  allocation.end = std::max(allocation.start, end.value_or(allocation.end.value_or(entry.last_seen)));
  if (!entry.closed_at) entry.closed_at = now;
  entry.settled = true;
}

void JobBook::close_as_requeued(Entry& entry, Seconds now) {
  close(entry, std::nullopt, now);
  entry.allocation.run.state = "REQUEUED";
  entry.allocation.run.finished = true;
}

void JobBook::record_gone(const std::string& job, Seconds now) {
  for (auto& [key, entry] : entries_) {
    if (entry.job() != job || entry.settled) continue;
    close(entry, std::nullopt, now);
    entry.allocation.run.state.clear();
  }
}

void JobBook::record_unchanged(Seconds now) {
  for (auto& [key, entry] : entries_) {
    if (entry.running() && !entry.lost_cgroup) entry.last_seen = now;
  }
}

void JobBook::record_cgroups(const JobIds& jobs, Seconds now) {
  cgroups_ = jobs;
  for (auto& [key, entry] : entries_) {
    if (entry.closed_at) continue;
    const bool present = jobs.contains(entry.job());
    entry.lost_cgroup = entry.lost_cgroup || (entry.has_cgroup && !present);
    entry.has_cgroup = present;
    // A cgroup that has come back may be the next attempt's.
    if (present && !entry.lost_cgroup) entry.last_seen = now;
  }
}

void JobBook::presume_ends() {
  for (auto& [key, entry] : entries_) {
    if (entry.running() && entry.lost_cgroup) entry.allocation.end = std::max(entry.allocation.start, entry.last_seen);
  }
}

JobIds JobBook::jobs_in(Doubt doubt) const {
  JobIds jobs;
  for (const auto& [key, entry] : entries_) {
    const Doubt level = !entry.running()                            ? Doubt::kEnding
                        : !entry.has_cgroup || !entry.fault.empty() ? Doubt::kUnwatched
                        : !entry.resources.gres.empty()             ? Doubt::kWithDevices
                                                                    : Doubt::kAll;
    if (!entry.settled && level <= doubt) jobs.insert(entry.job());
  }
  return jobs;
}

bool JobBook::explains(const NodeRow& node) const {
  std::map<std::string, std::int64_t> unexplained;
  int cpus = 0;
  for (const Gres& gres : node.used) unexplained[gres.name] += gres.is_whole() ? gres.count : 0;
  for (const auto& [key, entry] : entries_) {
    if (!entry.running()) continue;
    for (const Gres& gres : entry.resources.gres) unexplained[gres.name] -= gres.count;
    cpus += entry.allocation.run.state == "SUSPENDED" ? 0 : entry.resources.cpus;
  }
  // Slurm's count of shards in use is not to be trusted, and without cgroups nothing announces a job that has no
  // device. Every job has CPUs, though.
  const bool count_cpus = cgroups_.empty() || std::ranges::any_of(node.used, &Gres::is_shared);
  return std::ranges::none_of(unexplained, [](auto& rest) { return rest.second > 0; }) &&
         (!count_cpus || cpus == node.cpus_used);
}

bool JobBook::lacks_grants() const {
  return std::ranges::any_of(entries_, [](const auto& entry) { return entry.second.lacks_grants(); });
}

std::string JobBook::find_grants(const std::function<std::vector<Grant>(const std::vector<Gres>&)>& grants_of) {
  std::string fault;
  for (auto& [key, entry] : entries_) {
    std::string cause = entry.fault;
    try {
      if (entry.lacks_grants()) entry.allocation.grants = grants_of(entry.resources.gres);
    } catch (const Error& error) {
      cause = error.what();
    }
    if (!cause.empty() && entry.running()) fault = "the devices of job " + entry.job() + " are not known: " + cause;
  }
  return fault;
}

std::vector<Allocation> JobBook::allocations(Seconds now) {
  std::erase_if(entries_, [&](auto& entry) { return entry.second.closed_at.value_or(now) < now - kKeptAfterEnd; });
  std::vector<Allocation> allocations;
  allocations.reserve(entries_.size());
  for (const auto& [key, entry] : entries_) allocations.push_back(entry.allocation);
  return allocations;
}

}  // namespace gauger::owners
