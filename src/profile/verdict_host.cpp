#include <utility>

#include "profile/summary_columns.h"
#include "profile/verdict_rules.h"
#include "profile/verdict_words.h"

namespace gauger::profile {
namespace {

// A process that uses more has several threads at work.
constexpr double kMostOfOneThread = 1.25;
// What helpers may use beside a thread that does the work.
constexpr double kMostBesideOneThread = 0.5;
// What each of many processes may use and still be said to wait.
constexpr double kMostOfOneWaiter = 0.2;
// A call that waits for storage moves at least a page.
constexpr double kPageBytes = 4096;
// Compilers and imports make many small calls too. Those who wait for theirs use no more CPUs than this in all, or for
// each process, and no more CPU seconds for each call.
constexpr double kNearlyIdleCpus = 0.4;
constexpr double kNearlyIdleCpusOfEach = 0.05;
constexpr double kMostWorkForACall = 0.002;
// Even ranks on a crowded node differ from tick to tick by chance: by up to half, if a tick has a few turns of each.
constexpr double kLeastByChance = 0.5;
constexpr double kSecondsOfAFewTurns = 0.015;

Track track_of(const Case& facts, const Excerpt& node, std::string_view name) {
  return node.track(column_of(facts.summary.level, name));
}

Capacity capacity_of(const Case& facts, const Excerpt& node) {
  const auto found = node.description().levels.find(facts.summary.level);
  return found == node.description().levels.end() ? Capacity{} : found->second;
}

std::string on_node(const Case& facts, const Excerpt& node) {
  return facts.nodes.size() > 1 ? " on " + node.description().node : "";
}

// The share of the time in which the means pass the test, or nothing if it is under `min_fraction`.
Figure large_share(const Case& facts, const Excerpt& node, const Track& track,
                   const std::function<bool(double)>& test) {
  const double share = share_of_time(facts, node, seconds_when(track, test));
  return share > 0 && share >= facts.thresholds.min_fraction ? Figure{share} : std::nullopt;
}

// JUmPER's files and the `system` level have only the sum of all processes. The sum also serves for a script that runs
// one short command after another, of which none lives for a whole tick.
Track busiest_process(const Case& facts, const Excerpt& node) {
  Track all = track_of(facts, node, "cpu_seconds");
  if (!node.has(column_of(facts.summary.level, "busiest_cpu_seconds"))) return all;
  const Track one_at_a_time = combined(all, track_of(facts, node, "count"), [](double cpus, double processes) {
    return processes <= 2 && cpus <= kMostOfOneThread ? cpus : 0;
  });
  return combined(track_of(facts, node, "busiest_cpu_seconds"), one_at_a_time,
                  [](double one, double other) { return std::max(one, other); });
}

// With the time for which it stood in line for a CPU, where that is known.
Track busiest_demand(const Case& facts, const Excerpt& node) {
  const Track used = busiest_process(facts, node);
  const Track wanted = combined(track_of(facts, node, "busiest_wanted_cpus"), used,
                                [](double one, double other) { return std::max(one, other); });
  return overlaid(wanted, used);
}

Figure saturated_share(const Case& facts, const Excerpt& node) {
  return large_share(facts, node, busiest_demand(facts, node),
                     [&](double cpus) { return cpus >= facts.thresholds.one_thread_ratio; });
}

struct HeavyIo {
  // To follow "it".
  std::string text;
  // Each second. Only if it is heavy by its calls and not by its bytes.
  Figure small_calls;
};

// What a node moved to and from storage, if that is enough to have waited for.
std::optional<HeavyIo> heavy_io(const Case& facts, const Excerpt& node) {
  const Thresholds& limits = facts.thresholds;
  const Track read = track_of(facts, node, "read_bytes");
  const Track written = track_of(facts, node, "written_bytes");
  const Track bytes = combined(read, written, std::plus{});
  const Figure rate = judged_mean(facts, node, bytes);
  if (!(rate > 0.0)) return {};
  // Calls are counted for pipes and cached files too.
  const auto to_storage = [](double calls, double moved) { return std::min(calls, moved / kPageBytes); };
  const Track calls = combined(combined(track_of(facts, node, "read_calls"), read, to_storage),
                               combined(track_of(facts, node, "write_calls"), written, to_storage), std::plus{});
  // Bytes count when they reach the page cache, so the wait for one large fsync shows as a burst and then nothing.
  const bool moves_much =
      *rate >= limits.io_burst_mb_per_second * kMebibyte ||
      large_share(facts, node, bytes, [&](double now) { return now >= limits.io_min_mb_per_second * kMebibyte; });
  const bool calls_often =
      large_share(facts, node, calls, [&](double now) { return now >= limits.io_min_calls_per_second; }).has_value();
  if (!moves_much && !calls_often) return {};
  const bool writes_more = mean_of(written) > mean_of(read);
  std::string text =
      (writes_more ? "wrote " : "read ") + size_of(mean_of(writes_more ? written : read).value_or(0)) + "/s";
  if (!moves_much) text += " in " + rounded(std::round(*mean_of(calls))) + " calls a second";
  return HeavyIo{text + on_node(facts, node), moves_much ? std::nullopt : mean_of(calls)};
}

// Whether `cpus` is so little that the node's processes spend most of their time waiting.
bool mostly_waits(const Case& facts, const Excerpt& node, double cpus, const HeavyIo& traffic) {
  if (facts.summary.level == Level::kSystem && node.mean("system.io_wait_seconds") > cpus) return true;
  if (saturated_share(facts, node)) return false;
  const double processes = mean_of(track_of(facts, node, "count")).value_or(1);
  if (!traffic.small_calls) return cpus < std::max(facts.thresholds.one_thread_ratio, processes * kMostOfOneWaiter);
  return cpus < std::max(kNearlyIdleCpus, processes * kNearlyIdleCpusOfEach) &&
         cpus < *traffic.small_calls * kMostWorkForACall;
}

// PSS is read seldom, so what RSS has grown by since is added to it. It is never under the mean of the processes' RSS,
// but for pages that outsiders share.
Track unshared_memory(const Case& facts, const Excerpt& node, const Track& rss) {
  Track pss = track_of(facts, node, "pss_bytes");
  if (rss.empty()) return pss;
  double last_reading = kUnknown;
  double rss_at_reading = 0;
  const Track updated = combined(pss, rss, [&](double reading, double resident) {
    if (std::exchange(last_reading, reading) != reading) rss_at_reading = resident;
    return reading > 0 ? std::min(resident, reading + std::max(0.0, resident - rss_at_reading)) : kUnknown;
  });
  const Track least = combined(rss, track_of(facts, node, "count"),
                               [](double resident, double processes) { return resident / std::max(1.0, processes); });
  return overlaid(combined(updated, least, [](double one, double other) { return std::max(one, other); }), updated);
}

// Whether the busiest rank, which got only `busiest` CPUs, wanted a whole one, and got far more than the idlest.
bool is_uneven_in_a_crowd(const Case& facts, const Excerpt& node, double idlest, double busiest) {
  const bool is_the_busiest_process =
      busiest >= 0.9 * mean_of(track_of(facts, node, "busiest_cpu_seconds")).value_or(0);
  return is_the_busiest_process && saturated_share(facts, node) &&
         busiest * in_seconds(node.description().interval) >= kSecondsOfAFewTurns &&
         is_uneven(facts, idlest, busiest * kLeastByChance);
}

bool is_out_of_cpus(const Case& facts) { return cpu_bound(facts) || quota_throttled(facts); }

struct Load {
  const Excerpt* node;
  double ratio;
};

std::optional<Verdict> uneven_nodes(const Case& facts) {
  std::vector<Load> loads;
  for (const Excerpt& node : facts.nodes) {
    const Figure cpus = mean_of(track_of(facts, node, "cpu_seconds"));
    const double capacity = capacity_of(facts, node).cpus;
    const bool saw_enough = node.covered_seconds() >= facts.thresholds.min_fraction * facts.summary.wall_seconds;
    if (cpus && capacity > 0 && saw_enough) loads.push_back({&node, *cpus / capacity});
  }
  if (loads.size() < 2) return {};
  const auto [idlest, busiest] = std::ranges::minmax(loads, {}, &Load::ratio);
  if (!saturated_share(facts, *busiest.node) || !is_uneven(facts, idlest.ratio, busiest.ratio)) return {};
  return Verdict{"uneven-ranks",
                 "The job kept " + percent(busiest.ratio) + " of its CPUs busy" + on_node(facts, *busiest.node) +
                     " and only " + percent(idlest.ratio) + on_node(facts, *idlest.node) + ".",
                 "Start the same share of the work on every node, or ask for fewer nodes."};
}

}  // namespace

std::optional<RankedVerdict> cpu_bound(const Case& facts) {
  double busy = 0;
  double allowed = 0;
  for (const Excerpt& node : facts.nodes) {
    const Figure cpus = judged_mean(facts, node, track_of(facts, node, "cpu_seconds"));
    if (!cpus || capacity_of(facts, node).cpus <= 0) continue;
    busy += facts.summary.level == Level::kSystem ? std::min(*cpus, capacity_of(facts, node).cpus) : *cpus;
    allowed += capacity_of(facts, node).cpus;
  }
  if (allowed == 0 || busy / allowed < facts.thresholds.cpu_ratio) return {};
  const std::string advice =
      may_wait_for_devices(facts)
          ? "Threads that wait for a GPU spin, so ask for more CPUs only if the GPU has idle time."
      : allowed <= 1
          ? "It may use only one CPU: speed up the hottest code, or ask for more CPUs if it can run in parallel."
          : "Ask for more CPUs, or find the hottest code with a profiler such as py-spy or perf.";
  return RankedVerdict{
      {"cpu-bound",
       "It kept " + rounded(busy) + " of " + cpus_of(allowed) + " busy on average (" + percent(busy / allowed) + ").",
       advice},
      busy / allowed};
}

std::optional<RankedVerdict> memory_bound(const Case& facts) {
  std::optional<RankedVerdict> fullest;
  for (const Excerpt& node : facts.nodes) {
    const double limit = node.memory_limit(facts.summary.level).value_or(0);
    const Track rss = node.track(memory_column(facts.summary.level));
    // The sum of RSS has a page once for each process that shares it.
    const Track pss = unshared_memory(facts, node, rss);
    const Figure bytes = judged_mean(facts, node, overlaid(pss, rss));
    if (!bytes || limit == 0) continue;
    const double ratio = *bytes / limit;
    if (ratio < facts.thresholds.memory_ratio || (fullest && ratio <= fullest->ratio)) continue;
    const bool may_count_twice = !judged_mean(facts, node, pss) && mean_of(track_of(facts, node, "count")) > 1.5;
    fullest = {{"memory-bound",
                "It held " + size_of(*bytes) + " of " + size_of(limit) + on_node(facts, node) + " on average (" +
                    percent(ratio) + ")" + (may_count_twice ? ", with shared pages counted for each process." : "."),
                "Work on the data in smaller pieces, or ask for more memory before it runs out."},
               ratio};
  }
  return fullest;
}

std::optional<Verdict> one_thread_bound(const Case& facts) {
  if (facts.summary.level == Level::kSystem || is_out_of_cpus(facts) || may_wait_for_devices(facts)) return {};
  if (!(facts.summary.cpus.capacity >= 1 + kMostBesideOneThread)) return {};
  for (const Excerpt& node : facts.nodes) {
    const Track cpus = track_of(facts, node, "cpu_seconds");
    if (facts.summary.cpus.mean.value_or(0) - mean_of(cpus).value_or(0) > kMostBesideOneThread) continue;
    const Track unaided =
        combined(busiest_process(facts, node), while_devices_wait(facts, node, cpus), [](double busiest, double all) {
          return all - busiest <= kMostBesideOneThread * std::min(busiest, 1.0) ? busiest : kUnknown;
        });
    const Track alone = combined(unaided, busiest_demand(facts, node), [&](double used, double wanted) {
      return wanted >= facts.thresholds.one_thread_ratio && wanted <= kMostOfOneThread ? used : kUnknown;
    });
    const Figure share = large_share(facts, node, alone, [](double) { return true; });
    if (!share) continue;
    std::string text = "For " + percent(*share) + " of the time one process" + on_node(facts, node);
    const std::string used = rounded(*mean_of(alone));
    if (mean_of(alone) < facts.thresholds.one_thread_ratio) {
      text += " wanted a whole CPU, but other work left it only " + used + ".";
      return Verdict{"one-thread-bound", text,
                     "Run it where it has a CPU to itself, and vectorise the hot loop or split it over processes."};
    }
    text += " used " + used + " of " + cpus_of(*facts.summary.cpus.capacity) + ", and little else ran.";
    return Verdict{"one-thread-bound", text,
                   "More CPUs will not help as it is: vectorise the hot loop, or split the work over processes."};
  }
  return {};
}

std::optional<Verdict> io_bound(const Case& facts) {
  if (is_out_of_cpus(facts) || may_wait_for_devices(facts)) return {};
  for (const Excerpt& node : facts.nodes) {
    const Figure cpus = judged_mean(facts, node, track_of(facts, node, "cpu_seconds"));
    const std::optional<HeavyIo> traffic = heavy_io(facts, node);
    if (!cpus || !traffic || !mostly_waits(facts, node, *cpus, *traffic)) continue;
    return Verdict{"io-bound", "It " + traffic->text + " and kept only " + cpus_of(*cpus) + " busy.",
                   "Use faster or local storage, move data in larger pieces, and sync less often."};
  }
  return {};
}

std::optional<Verdict> quota_throttled(const Case& facts) {
  for (const Excerpt& node : facts.nodes) {
    const Figure stopped = judged_mean(facts, node, track_of(facts, node, "throttled_seconds"));
    if (!(stopped > 0.0) || *stopped < facts.thresholds.throttled_ratio) continue;
    return Verdict{"throttled",
                   "The CPU quota of its cgroup" + on_node(facts, node) + " held its threads back for " +
                       rounded(*stopped) + " s in each second, and it could use " +
                       cpus_of(capacity_of(facts, node).cpus) + ".",
                   "Raise the CPU limit, or start no more threads than it allows (OMP_NUM_THREADS, loader workers)."};
  }
  return {};
}

std::optional<Verdict> uneven_cpus(const Case& facts) {
  // Where devices do the work, it is their balance that matters.
  if (facts.summary.level != Level::kProcess && facts.summary.level != Level::kSlurm) return {};
  if (may_wait_for_devices(facts)) return {};
  if (std::optional<Verdict> verdict = uneven_nodes(facts)) return verdict;
  for (const Excerpt& node : facts.nodes) {
    if (!large_share(facts, node, track_of(facts, node, "rank_count"), [](double count) { return count >= 2; }))
      continue;
    const Figure busiest = mean_of(track_of(facts, node, "busiest_rank_cpu_seconds"));
    const Figure idlest = mean_of(track_of(facts, node, "idlest_rank_cpu_seconds"));
    if (!idlest || !busiest || !is_uneven(facts, *idlest, *busiest)) continue;
    if (*busiest < facts.thresholds.one_thread_ratio && !is_uneven_in_a_crowd(facts, node, *idlest, *busiest)) continue;
    return Verdict{"uneven-ranks",
                   "The busiest rank" + on_node(facts, node) + " used " + cpus_of(*busiest) + " and the idlest only " +
                       rounded(*idlest) + ".",
                   "Split the work evenly, and look for steps that one rank does while the others wait."};
  }
  return {};
}

std::optional<Bottleneck> input_bottleneck(const Case& facts) {
  if (is_out_of_cpus(facts) && facts.summary.cpus.capacity && facts.summary.cpus.mean) {
    return Bottleneck{
        "it kept " + rounded(*facts.summary.cpus.mean) + " of " + cpus_of(*facts.summary.cpus.capacity) + " busy",
        "Ask for more CPUs for each GPU, or prepare the data beforehand or on the GPU."};
  }
  for (const Excerpt& node : facts.nodes) {
    // All of a node's processes together always reach one CPU.
    const Figure share = facts.summary.level == Level::kSystem ? std::nullopt : saturated_share(facts, node);
    if (share) {
      return Bottleneck{"a process" + on_node(facts, node) + " kept a CPU busy for " + percent(*share) + " of the time",
                        "Feed it faster: use more loader workers and larger batches, or prepare the data beforehand."};
    }
    if (const std::optional<HeavyIo> traffic = heavy_io(facts, node)) {
      return Bottleneck{"it " + traffic->text,
                        "Copy the data to local storage, pack small files into large ones, and prefetch more."};
    }
  }
  return {};
}

}  // namespace gauger::profile
