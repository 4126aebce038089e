#include "report/suspects.h"

#include <map>

#include "report/judge.h"

namespace gauger::report {
namespace {

bool meets_a_fault(const Stint& stint) {
  return stint.watched && std::ranges::any_of(stint.device->faults, [&](const Fault& fault) {
           return !stint.time.within(fault.time).empty();
         });
}

std::vector<Interval> times_held(const Conduct& conduct, bool only_uneven) {
  std::vector<Interval> times;
  for (const Stint& stint : conduct.stints) {
    if (stint.share > 0 && !(only_uneven && stint.is_even())) times.push_back(stint.time);
  }
  return joined(std::move(times));
}

bool is_held_long_enough_to_go_idle(const Conduct& conduct, const FindingRules& rules) {
  return std::ranges::any_of(times_held(conduct, false),
                             [&](Interval time) { return time.length() >= rules.gone_idle_after; });
}

// Where no probe could tell.
bool may_go_idle_unprobed(const Conduct& conduct, const FindingRules& rules) {
  if (!is_held_long_enough_to_go_idle(conduct, rules)) return false;
  const Seconds step = probe_step(rules);
  return step == 0 || std::ranges::any_of(without(times_held(conduct, false), times_held(conduct, true)),
                                          [&](Interval even) { return round_up(even.from, step) < even.to; });
}

bool has_unused_device(const Conduct& conduct, const FindingRules& rules) {
  std::map<const BookedDevice*, std::pair<std::int64_t, Share>> devices;
  for (const Stint& stint : conduct.stints) {
    if (stint.share == 0) continue;
    auto& [busy, share] = devices[stint.device];
    busy += stint.usage.busy();
    share = std::max(share, stint.share);
  }
  return std::ranges::any_of(devices,
                             [&](const auto& one) { return is_unused(one.second.first, one.second.second, rules); });
}

// Even if all the use that can lie outside the window does.
bool may_have_low_use(const Conduct& conduct, Interval window, const FindingRules& rules) {
  double least_used = 0;
  double most_measured = 0;
  for (const Stint& stint : conduct.stints) {
    const std::int64_t inside = stint.share * stint.time.within(window).length();
    least_used += static_cast<double>(std::max<std::int64_t>(stint.usage.used - (stint.usage.held() - inside), 0));
    most_measured += static_cast<double>(std::min(inside, stint.usage.measured()));
  }
  return most_measured > 0 && least_used <= rules.low_use_ratio * most_measured;
}

}  // namespace

Suspicion suspect(const Conduct& conduct, Interval window, const FindingRules& rules) {
  if (std::ranges::any_of(conduct.stints, meets_a_fault) || may_go_idle_unprobed(conduct, rules) ||
      slice_for(conduct, 0, rules)) {
    return Suspicion::kAllBuckets;
  }
  const bool has_no_share = std::ranges::any_of(conduct.stints, [](const Stint& stint) { return stint.share == 0; });
  const bool was_short = !overlapping(conduct.shortfalls.times, window).empty();
  return has_no_share || was_short || has_unused_device(conduct, rules) || may_have_low_use(conduct, window, rules)
             ? Suspicion::kCutBuckets
             : Suspicion::kNone;
}

Seconds probe_step(const FindingRules& rules) {
  for (Seconds step = std::min(round_down(rules.gone_idle_after, kHour), kDay); step > 0; step -= kHour) {
    if (kDay % step == 0) return step;
  }
  return 0;
}

std::vector<const Stint*> stints_to_probe(const Conduct& conduct, const FindingRules& rules) {
  std::vector<const Stint*> cover;
  if (!is_held_long_enough_to_go_idle(conduct, rules)) return cover;
  for (const Stint& stint : conduct.stints) {
    if (stint.share > 0 && !stint.is_even() && (cover.empty() || cover.back()->time.to < stint.time.to)) {
      cover.push_back(&stint);
    }
  }
  return cover;
}

}  // namespace gauger::report
