#include "profile/summary_columns.h"
#include "profile/verdict_rules.h"
#include "profile/verdict_words.h"

namespace gauger::profile {
namespace {

// Below this the busiest device is not what the others wait for.
constexpr double kLeastLoadOfBusiest = 0.5;

std::string name_of(const Case& facts, const DeviceTracks& use) {
  const std::string name = device_name(use.summary.device);
  return facts.nodes.size() > 1 ? name + " of " + use.summary.node : name;
}

std::string names_of(const Case& facts, const std::vector<const DeviceTracks*>& uses) {
  std::vector<std::string> names;
  names.reserve(uses.size());
  for (const DeviceTracks* use : uses) names.push_back(name_of(facts, *use));
  return listed(names);
}

std::vector<const DeviceTracks*> devices_where(const Case& facts,
                                               const std::function<bool(const DeviceTracks&)>& test) {
  std::vector<const DeviceTracks*> found;
  for (const DeviceTracks& use : facts.devices) {
    if (test(use)) found.push_back(&use);
  }
  return found;
}

Figure utilization_of(const Case& facts, const DeviceTracks& use) {
  return judged_mean(facts, *use.node, use.utilization);
}

bool is_working(const Case& facts, const DeviceTracks& use) {
  return utilization_of(facts, use) > facts.thresholds.gpu_util_idle_threshold;
}

// With others' work on it: a device that a neighbour keeps busy is not waiting for input.
Track whole_utilization(const DeviceTracks& use) {
  Track whole = use.node->track(column_of(use.index, "utilization_ratio"));
  return whole.empty() ? use.utilization : whole;
}

// Only while the level held memory there, so that the time before it loads a model does not count.
Track while_held(const DeviceTracks& use, const Track& track) {
  if (use.memory.empty()) return track;
  return combined(track, use.memory, [](double value, double bytes) { return bytes > 0 ? value : kUnknown; });
}

bool has_ranks(const Case& facts) {
  return std::ranges::any_of(
      facts.nodes, [&](const Excerpt& node) { return node.mean(column_of(facts.summary.level, "rank_count")) > 1.0; });
}

}  // namespace

bool may_wait_for_devices(const Case& facts) {
  return std::ranges::any_of(facts.devices, [&](const DeviceTracks& use) {
    const Figure utilization = utilization_of(facts, use);
    if (!utilization) return true;
    const bool takes_part = *utilization > facts.thresholds.gpu_util_idle_threshold;
    return takes_part && std::max(utilization, mean_of(whole_utilization(use))) >= facts.thresholds.gpu_starved_ratio;
  });
}

Track while_devices_wait(const Case& facts, const Excerpt& node, Track track) {
  for (const DeviceTracks& use : facts.devices) {
    if (use.node != &node) continue;
    track = combined(track, use.utilization, [&](double value, double utilization) {
      return utilization < facts.thresholds.gpu_starved_ratio ? value : kUnknown;
    });
  }
  return track;
}

std::optional<RankedVerdict> gpu_util_bound(const Case& facts) {
  const auto known =
      devices_where(facts, [&](const DeviceTracks& use) { return utilization_of(facts, use).has_value(); });
  const Figure ratio = facts.summary.gpu_utilization_ratio.mean;
  if (known.empty() || known.size() < facts.devices.size() || ratio < facts.thresholds.gpu_util_ratio) return {};
  std::string evidence =
      names_of(facts, known) + (known.size() == 1 ? " was " : " were ") + percent(*ratio) + " busy on average";
  const std::size_t unused = facts.summary.devices.size() - known.size();
  if (unused > 0) evidence += ", and " + std::to_string(unused) + " more went unused";
  return RankedVerdict{{"gpu-util-bound", evidence + ".",
                        "The GPU sets the pace: to go faster, try mixed precision, fused kernels or more GPUs."},
                       *ratio};
}

std::optional<RankedVerdict> gpu_memory_bound(const Case& facts) {
  std::optional<RankedVerdict> fullest;
  for (const DeviceTracks& use : facts.devices) {
    const Figure bytes = judged_mean(facts, *use.node, use.memory);
    const auto size = static_cast<double>(use.summary.device.memory_total_bytes.value_or(0));
    if (!bytes || size == 0) continue;
    const double ratio = *bytes / size;
    if (ratio < facts.thresholds.gpu_memory_ratio || (fullest && ratio <= fullest->ratio)) continue;
    fullest = {{"gpu-memory-bound",
                "It held " + size_of(*bytes) + " of the " + size_of(size) + " of " + name_of(facts, use) +
                    " on average (" + percent(ratio) + ").",
                "If it runs out, use smaller batches, lower precision or activation checkpointing."},
               ratio};
  }
  return fullest;
}

std::optional<Verdict> gpu_allocated_but_not_used(const Case& facts) {
  const Thresholds& limits = facts.thresholds;
  double least_share = 1;
  double held_bytes = 0;
  const auto idle = devices_where(facts, [&](const DeviceTracks& use) {
    const Track held_idle = combined(use.memory, use.utilization, [&](double bytes, double utilization) {
      const bool counts =
          bytes > limits.gpu_alloc_min_mem_gb * kGibibyte && utilization <= limits.gpu_util_idle_threshold;
      return counts ? bytes : kUnknown;
    });
    const double share = share_of_time(facts, *use.node, known_seconds(held_idle));
    if (share == 0 || share < limits.gpu_alloc_min_fraction) return false;
    least_share = std::min(least_share, share);
    held_bytes += *mean_of(held_idle);
    return true;
  });
  if (idle.empty()) return {};
  const bool others_work = std::ranges::any_of(facts.devices, [&](const DeviceTracks& use) {
    return std::ranges::count(idle, &use) == 0 && is_working(facts, use);
  });
  return Verdict{
      "gpu-allocated-but-not-used",
      "It held " + size_of(held_bytes) + " on " + names_of(facts, idle) + " and left " +
          (idle.size() == 1 ? "it idle for " : "each idle for at least ") + percent(least_share) + " of the time.",
      others_work ? "Spread the work over these GPUs too, or hide them from the program (CUDA_VISIBLE_DEVICES)."
                  : "Check that the model and its data are on the GPU, or release the GPU while it is not needed."};
}

std::optional<Verdict> gpu_starved(const Case& facts) {
  const auto working = devices_where(facts, [&](const DeviceTracks& use) { return is_working(facts, use); });
  if (working.empty() || may_wait_for_devices(facts)) return {};
  double sum = 0;
  for (const DeviceTracks* use : working) {
    const Figure utilization = judged_mean(facts, *use->node, while_held(*use, whole_utilization(*use)));
    if (!utilization || *utilization >= facts.thresholds.gpu_starved_ratio) return {};
    sum += *utilization;
  }
  const std::optional<Bottleneck> bottleneck = input_bottleneck(facts);
  if (!bottleneck) return {};
  return Verdict{"gpu-starved",
                 names_of(facts, working) + (working.size() == 1 ? " was only " : " were only ") +
                     percent(sum / static_cast<double>(working.size())) + " busy, while " + bottleneck->evidence + ".",
                 bottleneck->advice};
}

std::optional<Verdict> device_throttled(const Case& facts) {
  double least_share = 1;
  Figure temperature;
  Figure watts;
  const auto slowed = devices_where(facts, [&](const DeviceTracks& use) {
    const Figure share = judged_mean(facts, *use.node, use.node->track(column_of(use.index, "throttled")));
    if (!(share > 0.0) || *share < facts.thresholds.throttled_ratio || !is_working(facts, use)) return false;
    least_share = std::min(least_share, *share);
    temperature =
        std::max(temperature, spread_of(use.node->track(column_of(use.index, "temperature_celsius"))).highest);
    watts = std::max(watts, spread_of(use.node->track(column_of(use.index, "power_watts"))).highest);
    return true;
  });
  if (slowed.empty()) return {};
  std::vector<std::string> peaks;
  if (temperature) peaks.push_back(rounded(std::round(*temperature)) + " C");
  if (watts) peaks.push_back(rounded(std::round(*watts)) + " W");
  return Verdict{"throttled",
                 "Heat or a power limit slowed " + names_of(facts, slowed) +
                     (slowed.size() == 1 ? " for " : " for at least ") + percent(least_share) + " of the time" +
                     (peaks.empty() ? "" : ", at up to " + listed(peaks)) + ".",
                 "Try another GPU or node, and ask its administrator to check the cooling and the power limit."};
}

std::optional<Verdict> uneven_devices(const Case& facts) {
  // A user's or a node's devices run programs that have nothing to do with each other.
  if (facts.summary.level != Level::kProcess && facts.summary.level != Level::kSlurm) return {};
  // Without ranks, an idle device is one on which a library merely made a context.
  const bool counts_idle = has_ranks(facts);
  const auto compared = devices_where(facts, [&](const DeviceTracks& use) {
    return counts_idle ? utilization_of(facts, use).has_value() : is_working(facts, use);
  });
  if (compared.size() < 2) return {};
  const auto [idlest, busiest] =
      std::ranges::minmax(compared, {}, [](const DeviceTracks* use) { return *use->summary.utilization_ratio; });
  const double least = *idlest->summary.utilization_ratio;
  const double most = *busiest->summary.utilization_ratio;
  if (most < kLeastLoadOfBusiest || !is_uneven(facts, least, most)) return {};
  return Verdict{"uneven-ranks",
                 name_of(facts, *busiest) + " was " + percent(most) + " busy and " + name_of(facts, *idlest) +
                     " only " + percent(least) + ".",
                 "Give each GPU the same share of the batches or layers, and look for work that only one rank does."};
}

}  // namespace gauger::profile
