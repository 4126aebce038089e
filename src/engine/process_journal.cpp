#include "engine/process_journal.h"

#include <cmath>

namespace gauger::engine {
namespace {

// A start is worked out from the time of boot, which wavers between two runs of an agent.
constexpr Seconds kBirthWavering = 2;

// Of the physical device.
double use_of(const Process& process, const Device& device) {
  return process.utilization_ratio.value_or(0) * static_cast<double>(device.info.fraction);
}

// The processes of one run on one physical device.
struct Crew {
  int size = 0;
  double use = 0;

  double part_of(double own_use) const { return use > 0 ? own_use / use : 1.0 / size; }
};

std::map<std::string_view, Crew> crews_on(std::span<const Device> family) {
  std::map<std::string_view, Crew> crews;
  for (const Device& device : family) {
    for (const Process& process : device.processes) {
      if (process.role == Process::Role::kHelper) continue;
      Crew& crew = crews[process.run_key];
      ++crew.size;
      crew.use += use_of(process, device);
    }
  }
  return crews;
}

ProcessSummary at_first_sight(const Process& process, const Device& device, Interval time) {
  ProcessSummary summary{.pid = process.pid, .device_uuid = device.info.uuid, .seen = time, .running = true};
  summary.device_index = device.info.index;
  if (process.started) {
    summary.born = to_seconds(*process.started);
    summary.seen.from = std::clamp(*summary.born, time.from, time.to);
  }
  return summary;
}

void bring_up_to_date(ProcessSummary& summary, const Process& process, const Device& device, Interval time) {
  summary.name = process.name;
  summary.run_key = process.run_key;
  if (summary.owner != process.owner) summary.owner = process.owner;
  summary.seen.to = time.to;
  summary.peak_memory_bytes = std::max(summary.peak_memory_bytes, std::optional<std::int64_t>(process.memory_bytes));
  summary.estimated = summary.estimated || process.estimated;
  if (process.utilization_ratio) {
    const Share use = std::llround(use_of(process, device));
    summary.used = summary.used.value_or(0) + Int128{use} * time.within(summary.seen).length();
  }
}

ProcessFigures with_own(ProcessFigures figures, const Process& process) {
  figures.utilization_ratio = process.utilization_ratio;
  figures.memory_busy_ratio = process.memory_busy_ratio;
  return figures;
}

}  // namespace

void ProcessJournal::note_xids(const Snapshot& snapshot) {
  if (present_.empty()) xid_times_.clear();
  for (const XidReport& xid : snapshot.xids) {
    auto& times = xid_times_[{xid.device_uuid, xid.instance}];
    if (!xid.earlier && times.size() < kMostRecords) times.push_back(to_seconds(xid.time));
  }
}

void ProcessJournal::note_energy(const std::string& run_key, const std::string& device_uuid, Int128 millijoules) {
  energy_[{run_key, device_uuid}] += millijoules;
}

void ProcessJournal::record(const Snapshot& before, const Snapshot& snapshot, Interval time, Postings& postings) {
  for (const auto family : families_of(std::span(snapshot.devices))) {
    record_family(family, find_device(before, family.front().info.uuid), time);
  }
  for (auto place = present_.begin(); place != present_.end();) {
    Stay& stay = place->second;
    // Also to one that has just left, as an XID is often why it did.
    charge_xids(stay);
    if (stay.summary.seen.to >= time.to) {
      ++place;
      continue;
    }
    stay.summary.running = false;
    stay.summary.figures = stay.tally.figures();
    if (postings.processes.size() < kMostRecords) postings.processes.push_back(std::move(stay.summary));
    place = present_.erase(place);
  }
  xid_times_.clear();
  energy_.clear();
}

void ProcessJournal::record_family(std::span<const Device> family, const Device* before, Interval time) {
  const Device& physical = family.front();
  const auto crews = crews_on(family);
  for (const Device& device : family) {
    const ProcessFigures of_device = figures_of(device, physical, before, time.length());
    for (const Process& process : device.processes) {
      if (process.role == Process::Role::kHelper) continue;
      const auto [place, is_new] = present_.try_emplace({process.pid, process.start_ticks, device.info.uuid});
      Stay& stay = place->second;
      if (is_new) stay = {at_first_sight(process, device, time), {}, physical.info.uuid, device.info.instance};
      bring_up_to_date(stay.summary, process, device, time);

      ProcessFigures figures = with_own(of_device, process);
      if (const auto energy = energy_.find({process.run_key, physical.info.uuid}); energy != energy_.end()) {
        const double part = crews.at(process.run_key).part_of(use_of(process, device));
        figures.energy_joules = part * static_cast<double>(energy->second) / 1000;
      }
      if (figures.measured_seconds > 0) figures.measured_seconds = time.within(stay.summary.seen).length();
      stay.tally.add(figures, time.length());
    }
  }
}

void ProcessJournal::charge_xids(Stay& stay) const {
  for (const auto& [place, times] : xid_times_) {
    const auto& [uuid, instance] = place;
    if (uuid != stay.physical_uuid || times.empty() || (instance && stay.instance && instance != stay.instance)) {
      continue;
    }
    stay.tally.add({.xid_errors = static_cast<double>(times.size())}, 0);
    auto& kept = stay.summary.xid_times;
    std::copy_n(times.begin(), std::min(times.size(), kMostXidTimes - kept.size()), std::back_inserter(kept));
  }
}

std::vector<ProcessSummary> ProcessJournal::present(int pid, const Snapshot& newest) const {
  std::vector<ProcessSummary> stays;
  for (auto place = present_.lower_bound({pid, 0, ""}); place != present_.end(); ++place) {
    if (place->second.summary.pid != pid) break;
    stays.push_back(place->second.summary);
    stays.back().figures = place->second.tally.figures();
  }
  const Interval now{to_seconds(newest.time), to_seconds(newest.time)};
  for (const auto family : families_of(std::span(newest.devices))) {
    for (const Device& device : family) {
      const auto process = std::ranges::find(device.processes, pid, &Process::pid);
      if (process == device.processes.end() || present_.contains({pid, process->start_ticks, device.info.uuid})) {
        continue;
      }
      ProcessSummary& summary = stays.emplace_back(at_first_sight(*process, device, now));
      bring_up_to_date(summary, *process, device, now);
      summary.figures = with_own(figures_of(device, family.front(), nullptr, 0), *process);
    }
  }
  return stays;
}

std::vector<ProcessSummary> of_last_process(std::vector<ProcessSummary> stays) {
  if (stays.empty()) return stays;
  const ProcessSummary last =
      std::ranges::max(stays, {}, [](const ProcessSummary& stay) { return std::tuple(stay.seen.to, stay.born); });
  std::erase_if(stays, [&](const ProcessSummary& stay) {
    if (stay.born && last.born) return std::abs(*stay.born - *last.born) > kBirthWavering;
    return stay.born != last.born || stay.run_key != last.run_key || stay.name != last.name;
  });
  const auto place_of = [](const ProcessSummary& stay) {
    return std::tie(stay.device_index, stay.device_uuid, stay.seen.from);
  };
  std::ranges::stable_sort(stays, {}, place_of);
  stays.erase(std::ranges::unique(stays, {}, place_of).begin(), stays.end());
  return stays;
}

}  // namespace gauger::engine
