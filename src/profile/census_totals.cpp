#include "profile/census_totals.h"

#include <algorithm>
#include <bit>

namespace gauger::profile::census {
namespace {

void count_in_rank(Total& total, const Process& process, int rank, int sign) {
  total.ranks[rank].processes += sign;
  if (sign > 0) {
    total.has_ranked_newcomer |= total.ranked_leavers.erase(process.pid) == 0;
    return;
  }
  total.ranked_leavers.insert(process.pid);
  for (const Process* above = process.parent; above != nullptr; above = above->parent) {
    const auto other = total.ranks.find(above->standing.rank.value_or(rank));
    if (other != total.ranks.end() && other->first != rank) other->second.is_launcher = true;
  }
}

// A new process may be of another launch, which owes nothing to the ranks of the one before.
void forget_past_launch(Total& total) {
  total.ranked_leavers.clear();
  const bool goes_on = std::ranges::any_of(
      total.ranks, [](const auto& entry) { return entry.second.processes > 0 && !entry.second.is_launcher; });
  if (std::exchange(total.has_ranked_newcomer, false) || !goes_on) {
    std::erase_if(total.ranks, [](const auto& entry) { return entry.second.processes == 0; });
  }
}

}  // namespace

const Total& Totals::of(Sets one) const { return totals_.at(static_cast<std::size_t>(std::countr_zero(one))); }

void Totals::count(const Process& process, int sign) {
  change(process.standing.own & kAnyLevel, [&](Total& total) {
    total.resident_pages += sign * process.resident_pages;
    if (process.family.ended()) return;
    total.processes += sign;
    if (process.standing.rank) count_in_rank(total, process, *process.standing.rank, sign);
  });
}

void Totals::set_resident_pages(Process& process, std::int64_t pages) {
  const std::int64_t growth = pages - std::exchange(process.resident_pages, pages);
  change(process.standing.own & kAnyLevel, [&](Total& total) { total.resident_pages += growth; });
}

void Totals::add_cpu(Sets sets, CpuTime cpu, std::optional<int> rank, bool is_of_one_process) {
  if (cpu == CpuTime{}) return;
  change(sets, [&](Total& total) {
    total.cpu += cpu;
    if (is_of_one_process) total.busiest_in_tick = std::max(total.busiest_in_tick, cpu);
  });
  if (rank) change(sets & kAnyLevel, [&](Total& total) { total.ranks[*rank].in_tick += cpu; });
}

void Totals::rate_as_busiest(const Process& process, CpuTime cpu) {
  change(process.standing.own & kAnyLevel, [&](Total& total) {
    if (cpu > total.busiest_in_tick) total.busiest_pid = process.pid;
  });
}

void Totals::add_io(Sets sets, const Io& io) {
  change(sets & kAnyLevel, [&](Total& total) { total.io += io; });
}

void Totals::end_tick() {
  for (Total& total : totals_) {
    total.busiest += std::exchange(total.busiest_in_tick, {});
    forget_past_launch(total);
    if (total.ranks.empty()) continue;
    CpuTime most{};
    CpuTime least = CpuTime::max();
    for (auto& [number, rank] : total.ranks) {
      most = std::max(most, rank.in_tick);
      least = std::min(least, std::exchange(rank.in_tick, {}));
    }
    total.busiest_rank += most;
    total.idlest_rank += least;
  }
}

void Totals::restart() {
  change(kAnyLevel, [](Total& total) {
    total.cpu = total.busiest = total.busiest_rank = total.idlest_rank = {};
    total.io = {};
  });
}

}  // namespace gauger::profile::census
