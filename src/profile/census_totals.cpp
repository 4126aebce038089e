#include "profile/census_totals.h"

#include <algorithm>
#include <bit>

namespace gauger::profile::census {

const Total& Totals::of(Sets one) const { return totals_.at(static_cast<std::size_t>(std::countr_zero(one))); }

void Totals::count(const Process& process, int sign) {
  change(process.standing.own & kAnyLevel, [&](Total& total) {
    total.resident_pages += sign * process.resident_pages;
    if (process.family.ended()) return;
    total.processes += sign;
    if (process.standing.rank) total.ranks[*process.standing.rank].processes += sign;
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
    std::erase_if(total.ranks, [](const auto& entry) { return entry.second.processes == 0; });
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
