#include "profile/census_round.h"

#include <algorithm>

namespace gauger::profile::census {
namespace {

void sort_children_first(std::vector<Process*>& processes) {
  std::unordered_map<const Process*, int> depths;
  for (const Process* process : processes) {
    int& depth = depths[process];
    for (const Process* above = process->parent; above != nullptr; above = above->parent) ++depth;
  }
  std::ranges::sort(processes, std::greater{}, [&](const Process* process) { return depths[process]; });
}

}  // namespace

Round::Round(const Proc& proc, Roster& roster, Totals& totals, int watched)
    : proc_(proc), roster_(roster), totals_(totals), reader_(proc, roster, totals, watched) {}

void Round::queue(Process& process) {
  if (!std::exchange(process.is_queued, true)) queued_.push_back(&process);
}

void Round::queue_family(Process& process) {
  process.needs_family = true;
  queue(process);
}

void Round::bury(Process& process) {
  if (process.is_gone) return;
  const bool was_in_tree = (process.standing.children & kTree) != 0;
  findings_.had_death |= was_in_tree;
  findings_.gone.push_back(process.pid);
  if (was_in_tree) findings_.gone_from_tree.push_back(process.pid);
  // A zombie's figures were final.
  Estate estate = process.account.bequest(process.family.ended() && !process.is_read ? 0 : process.standing.children);
  estate.may_be_orphans |= process.is_orphaned;
  if (process.parent != nullptr) {
    process.parent->account.inherit(estate);
  } else {
    findings_.missed_an_end |= (estate.sets & kTree) != 0;
  }
  for (Process* above = process.parent; above != nullptr; above = above->parent) queue_family(*above);
  for (Process* child : process.children) queue_family(*child);
  roster_.remove(process);
}

void Round::read_queued(const Need& need) {
  // Reading one may queue more.
  for (std::size_t next = 0; next < queued_.size(); ++next) {  // NOLINT(modernize-loop-convert)
    Process& process = *queued_[next];
    process.is_queued = false;
    if (process.is_gone) continue;
    const Counters before = process.reading;
    const bool had_ended = process.family.ended();
    if (!reader_.read(process, need)) {
      bury(process);
      continue;
    }
    if (!std::exchange(process.is_read, true)) read_.push_back(&process);
    if (process.reading.has_reaped_since(before)) reapers_.push_back(&process);
    if (!process.family.ended()) continue;
    findings_.had_death |= (process.standing.children & kTree) != 0;
    if (had_ended) continue;
    for (Process* child : process.children) {
      child->is_orphaned = true;
      queue_family(*child);
    }
  }
  queued_.clear();
}

// A child that went after its own turn and before its parent's would be counted in both.
void Round::probe_below(Process& reaper) {
  std::vector<Process*> below(reaper.children.begin(), reaper.children.end());
  while (!below.empty()) {
    Process& process = *below.back();
    below.pop_back();
    if (std::exchange(process.probed_in_round, probes_) == probes_) continue;
    below.insert(below.end(), process.children.begin(), process.children.end());
    const auto clock = cpu_time_of(process.pid);
    if (!clock) {
      bury(process);
    } else if (process.parent != nullptr &&
               process.parent->reading.has_reaped_since(process.parent->account.booked()) &&
               (*clock != process.clock || process.memory_is_stale || process.family.zombie ||
                process.resident_pages == 0)) {
      const auto family = proc_.family(process.pid);
      process.parent->is_unsettled |= family ? family->being_reaped : !cpu_time_of(process.pid);
    }
  }
}

Findings Round::finish(const Need& need, CpuTime most_cpu) {
  while (!queued_.empty()) {
    read_queued(need);
    ++probes_;
    for (Process* reaper : std::exchange(reapers_, {})) probe_below(*reaper);
  }
  if (!findings_.gone.empty()) sort_children_first(read_);
  for (Process* process : read_) {
    process->is_read = false;
    if (process->is_gone) continue;
    if (process->is_unsettled) {
      // At the next tick it is read, and its children are probed, again.
      process->reading = process->account.booked();
      process->is_unsettled = false;
      process->family_is_stale = process->needs_family = true;
      continue;
    }
    book(*process, most_cpu);
  }
  read_.clear();
  return std::exchange(findings_, {});
}

void Round::book(Process& process, CpuTime most_cpu) {
  const Gain gain = process.account.settle(process.reading);
  const Standing& standing = process.standing;
  totals_.rate_as_busiest(process, gain.cpu);
  totals_.add_cpu(standing.own, gain.cpu, standing.rank, true);
  totals_.add_io(standing.own, gain.io);
  note_io(process);
  if ((standing.children & kTree) != 0) {
    findings_.had_death |= gain.has_reaped;
    if (process.family.ignores_children && gain.cpu > CpuTime{}) findings_.discards_children = &process;
  }
  if (gain.has_reaped) {
    const bool is_of_one = gain.claimed.processes == 1;
    totals_.add_cpu(standing.own, gain.unseen_cpu, standing.rank, is_of_one);
    totals_.add_cpu(standing.children & ~standing.own, gain.unseen_cpu, std::nullopt, is_of_one);
    totals_.add_io(standing.children & ~standing.own, gain.unseen_io.value_or(Io{}));
    if (process.is_guardian) book_for_others(process, gain, most_cpu);
  }

  if (gain.unclaimed.processes == 0) return;
  if (process.parent != nullptr && (gain.unclaimed.may_be_orphans || process.family.ended())) {
    Estate estate = gain.unclaimed;
    estate.may_be_orphans = true;
    process.parent->account.inherit(estate);
  } else if (!gain.has_reaped || gain.unclaimed.cpu > CpuTime{}) {
    findings_.missed_an_end |= (gain.unclaimed.sets & kTree) != 0;
  }
}

// What a member did after its last tick is in the counters of a parent that is no member, perhaps among others' use.
void Round::book_for_others(const Process& guardian, const Gain& gain, CpuTime most_cpu) {
  const bool had_others = roster_.lost_other_child(guardian.pid);
  const Sets sets = gain.claimed.sets & ~guardian.standing.children;
  if (had_others || gain.unseen_cpu > most_cpu + host::reaped_cpu_rounding()) {
    findings_.missed_an_end |= (sets & kTree) != 0 && gain.unseen_cpu > host::reaped_cpu_rounding();
    return;
  }
  totals_.add_cpu(sets, gain.unseen_cpu, std::nullopt, gain.claimed.processes == 1);
  totals_.add_io(sets, gain.unseen_io.value_or(Io{}));
}

void Round::note_io(const Process& process) {
  if (process.reading.io) {
    totals_.change(process.standing.children, [](Total& total) { total.some_io_is_read = true; });
  }
  // The file of a process that is ending is root's, but its parent is about to get the figures.
  if (process.io_is_refused && process.standing.is_member() && process.resident_pages > 0) {
    totals_.change(process.standing.own, [](Total& total) { total.some_io_is_refused = true; });
    findings_.refuse_io.push_back(&process);
  }
}

}  // namespace gauger::profile::census
