#include "profile/verdict_rules.h"
#include "profile/verdict_words.h"

namespace gauger::profile {

double share_of_time(const Case& facts, const Excerpt& node, double seconds) {
  const double covered = node.covered_seconds();
  return covered > 0 && covered >= facts.thresholds.min_seconds ? std::min(1.0, seconds / covered) : 0;
}

Figure judged_mean(const Case& facts, const Excerpt& node, const Track& track) {
  const double share = share_of_time(facts, node, known_seconds(track));
  return share > 0 && share >= facts.thresholds.min_fraction ? mean_of(track) : std::nullopt;
}

std::vector<Verdict> verdicts_on(const Case& facts) {
  std::vector<Verdict> verdicts;
  // What names a cause comes before what only says that something is full.
  for (const auto rule : {gpu_allocated_but_not_used, gpu_starved, quota_throttled, device_throttled, uneven_devices,
                          uneven_cpus, io_bound, one_thread_bound}) {
    std::optional<Verdict> verdict = rule(facts);
    if (!verdict) continue;
    if (verdicts.empty() || verdicts.back().tag != verdict->tag) {
      verdicts.push_back(std::move(*verdict));
    } else {
      verdicts.back().evidence += " " + verdict->evidence;
    }
  }
  std::vector<RankedVerdict> ranked;
  for (const auto rule : {memory_bound, cpu_bound, gpu_util_bound, gpu_memory_bound}) {
    if (std::optional<RankedVerdict> verdict = rule(facts)) ranked.push_back(std::move(*verdict));
  }
  std::ranges::stable_sort(ranked, std::greater{}, [](const RankedVerdict& one) { return std::min(one.ratio, 1.0); });
  for (RankedVerdict& one : ranked) verdicts.push_back(std::move(one.verdict));
  const auto is_on_npu = [](const DeviceTracks& use) { return is_npu(use.summary.device); };
  if (std::ranges::any_of(facts.devices, is_on_npu)) {
    for (Verdict& verdict : verdicts) verdict.advice = reworded_for_npus(std::move(verdict.advice));
  }
  return verdicts;
}

}  // namespace gauger::profile
