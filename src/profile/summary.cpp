#include "profile/summary.h"

#include "base/known_sum.h"
#include "profile/summary_columns.h"
#include "profile/summary_excerpt.h"
#include "profile/summary_notes.h"
#include "profile/verdicts.h"

namespace gauger::profile {
namespace {

// An open end is where the rows end. Windows that overlap count their time once.
std::vector<Window> closed(const Profile& profile, std::vector<Window> windows) {
  double first = kUnknown;
  double last = kUnknown;
  for (const Recording& recording : profile) {
    if (recording.rows().empty()) continue;
    first = std::fmin(first, recording.rows().front().monotonic);
    last = std::fmax(last, recording.rows().back().monotonic);
  }
  for (Window& window : windows) {
    if (std::isinf(window.from) && window.from < 0) window.from = first;
    if (std::isinf(window.to) && window.to > 0) window.to = last;
  }
  std::erase_if(windows, [](const Window& window) { return !(window.to > window.from); });
  std::ranges::sort(windows, {}, &Window::from);
  std::vector<Window> apart;
  for (const Window& window : windows) {
    if (!apart.empty() && window.from <= apart.back().to) {
      apart.back().to = std::max(apart.back().to, window.to);
    } else {
      apart.push_back(window);
    }
  }
  return apart;
}

void count_samples(Summary& summary, const Recording& recording, const std::vector<Window>& windows) {
  const std::vector<Row>& rows = recording.rows();
  const Row nothing;
  const auto row_at = [&](double time) -> const Row& {
    const auto after = std::ranges::upper_bound(rows, time, {}, &Row::monotonic);
    return after == rows.begin() ? nothing : *std::prev(after);
  };
  // A file's counts may fall, or be too large to add up.
  const auto add = [](std::int64_t& sum, std::int64_t more) {
    sum += std::clamp<std::int64_t>(more, 0, INT64_MAX - sum);
  };
  for (const Window& window : windows) {
    // The first row is a sample too, though it closes no stretch of time.
    const Row& start = !rows.empty() && window.from <= rows.front().monotonic ? nothing : row_at(window.from);
    add(summary.samples, row_at(window.to).ticks - start.ticks);
    add(summary.missed_samples, row_at(window.to).missed - start.missed);
  }
}

// A level without a process, as before a command starts and after it ends, has no memory to speak of.
Track memory_of(const Excerpt& node, const std::string& column) {
  Track track = node.track(column);
  std::erase_if(track, [](const Stretch& stretch) { return stretch.highest == 0; });
  return track;
}

// Known only if each part is.
Figure sum_of_all(const std::vector<Figure>& parts) {
  Figure sum;
  for (const Figure& part : parts) {
    if (!part) return std::nullopt;
    add_known(sum, part);
  }
  return sum;
}

// The steps of /proc/stat can put more into a short time than all the CPUs could have done.
void keep_within_capacity(Spread& cpus) {
  for (Figure* figure : {&cpus.mean, &cpus.lowest, &cpus.highest}) {
    if (cpus.capacity) *figure = std::min(*figure, cpus.capacity);
  }
}

void add_hosts(Summary& summary, const std::vector<Excerpt>& nodes) {
  const Level level = summary.level;
  std::vector<Track> cpus;
  std::vector<Track> memory;
  std::vector<Track> pss;
  std::vector<Track> processes;
  std::vector<Figure> cpu_capacities;
  std::vector<Figure> memory_capacities;
  for (const Excerpt& node : nodes) {
    NodeSummary& own = summary.nodes.emplace_back(NodeSummary{node.description().node});
    if (summary.wall_seconds > 0) own.covered_ratio = std::min(1.0, node.covered_seconds() / summary.wall_seconds);
    summary.simulated |= node.description().simulated;
    const auto capacity = node.description().levels.find(level);
    if (capacity == node.description().levels.end()) continue;

    cpus.push_back(node.track(column_of(level, "cpu_seconds")));
    memory.push_back(memory_of(node, memory_column(level)));
    pss.push_back(memory_of(node, column_of(level, "pss_bytes")));
    processes.push_back(node.track(column_of(level, "count")));
    own.cpu_seconds = node.total(column_of(level, "cpu_seconds"));
    if (level == Level::kSystem && capacity->second.cpus > 0) {
      own.cpu_seconds = std::min(own.cpu_seconds, Figure{capacity->second.cpus * known_seconds(cpus.back())});
    }
    own.peak_rss_bytes = spread_of(memory.back()).highest;
    cpu_capacities.push_back(capacity->second.cpus > 0 ? Figure{capacity->second.cpus} : std::nullopt);
    memory_capacities.push_back(node.memory_limit(level));
    add_known(summary.cpu_seconds, own.cpu_seconds);
    add_known(summary.read_bytes, node.total(column_of(level, "read_bytes")));
    add_known(summary.written_bytes, node.total(column_of(level, "written_bytes")));
    add_known(summary.received_bytes, node.total("network.received_bytes"));
    add_known(summary.sent_bytes, node.total("network.sent_bytes"));
  }
  summary.cpus = spread_of_sum(std::move(cpus));
  summary.cpus.capacity = sum_of_all(cpu_capacities);
  if (level == Level::kSystem) keep_within_capacity(summary.cpus);
  summary.memory_bytes = spread_of_sum(std::move(memory));
  summary.memory_bytes.capacity = sum_of_all(memory_capacities);
  summary.peak_rss_bytes = summary.memory_bytes.highest;
  summary.pss_bytes = spread_of_sum(std::move(pss));
  if (summary.pss_bytes.mean) summary.pss_bytes.capacity = summary.memory_bytes.capacity;
  summary.peak_processes = spread_of_sum(std::move(processes)).highest;
}

DeviceTracks use_of(const Excerpt& node, std::size_t index, Level level, const Thresholds& thresholds) {
  const auto track = [&](std::string_view name) { return node.track(column_of(level, index, name)); };
  DeviceTracks use{
      .node = &node, .index = index, .utilization = track("utilization_ratio"), .memory = track("memory_bytes")};
  const Spread utilization = spread_of(use.utilization);
  const Figure peak_memory = spread_of(use.memory).highest;
  const Figure processes = spread_of(track("count")).highest;
  // Some drivers, and JUmPER's files, do not tell of processes, and a container may hide them.
  const bool is_held = processes ? *processes > 0 : peak_memory > thresholds.gpu_alloc_min_mem_gb * kGibibyte;
  use.summary = {.node = node.description().node,
                 .device = node.description().devices[index],
                 .used = is_held || utilization.highest > thresholds.gpu_util_idle_threshold,
                 .estimated = spread_of(track("estimated")).highest > 0,
                 .utilization_ratio = utilization.mean,
                 .peak_memory_bytes = peak_memory,
                 .energy_joules = node.total(column_of(level, index, "energy_joules")),
                 .throttled_ratio = node.mean(column_of(index, "throttled"))};
  return use;
}

// Returns those that the level used.
std::vector<DeviceTracks> add_devices(Summary& summary, const std::vector<Excerpt>& nodes,
                                      const Thresholds& thresholds) {
  std::vector<DeviceTracks> used;
  std::vector<Track> utilization;
  std::vector<Track> memory;
  std::vector<Figure> sizes;
  bool lacks_energy = false;
  for (const Excerpt& node : nodes) {
    lacks_energy |= node.covered_seconds() == 0;
    for (std::size_t index = 0; index < node.description().devices.size(); ++index) {
      DeviceTracks use = use_of(node, index, summary.level, thresholds);
      summary.devices.push_back(use.summary);
      if (!use.summary.used) continue;
      add_known(summary.energy_joules, use.summary.energy_joules);
      const Track watts = node.track(column_of(summary.level, index, "energy_joules"));
      add_known(summary.power_watts, mean_of(watts));
      lacks_energy |= lacks_time(node, known_seconds(watts), summary.wall_seconds);
      utilization.push_back(use.utilization);
      memory.push_back(use.memory);
      sizes.emplace_back(use.summary.device.memory_total_bytes);
      used.push_back(std::move(use));
    }
  }
  summary.energy_is_partial = summary.energy_joules && lacks_energy;
  summary.gpu_utilization_ratio = spread_of_mean(std::move(utilization));
  if (!used.empty()) summary.gpu_utilization_ratio.capacity = 1;
  summary.gpu_memory_bytes = spread_of_sum(std::move(memory));
  summary.gpu_memory_bytes.capacity = sum_of_all(sizes);
  return used;
}

void add_own_columns(Summary& summary, const std::vector<Excerpt>& nodes) {
  for (const Excerpt& source : nodes) {
    for (const Column& column : own_columns(source.description())) {
      if (std::ranges::any_of(summary.columns, [&](const auto& had) { return had.column.name == column.name; }))
        continue;
      const bool is_counter = column.kind == Column::Kind::kCounter;
      std::vector<Track> tracks;
      Figure total;
      for (const Excerpt& node : nodes) {
        tracks.push_back(node.track(node.own_name(summary.level, column.name)));
        if (is_counter) add_known(total, node.total(column.name));
      }
      summary.columns.push_back({column, (is_counter ? spread_of_sum : spread_of_mean)(std::move(tracks)), total});
    }
  }
}

}  // namespace

Summary summarize(const Profile& profile, Level level, const std::vector<Window>& windows,
                  const Thresholds& thresholds) {
  require_level(profile, level);
  const std::vector<Window> times = closed(profile, windows);
  Summary summary{.level = level};
  for (const Window& window : times) summary.wall_seconds += window.to - window.from;
  std::vector<Excerpt> nodes;
  for (const Recording& recording : profile) {
    nodes.emplace_back(recording, times);
    count_samples(summary, recording, times);
  }
  add_hosts(summary, nodes);
  const std::vector<DeviceTracks> used = add_devices(summary, nodes, thresholds);
  add_own_columns(summary, nodes);
  add_notes(summary, nodes, times);
  summary.verdicts = verdicts_on({summary, nodes, used, thresholds});
  return summary;
}

}  // namespace gauger::profile
