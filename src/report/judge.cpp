#include "report/judge.h"

#include <functional>
#include <map>
#include <set>

#include "model/postings.h"

namespace gauger::report {
namespace {

using enum FindingKind;
using Spells = std::vector<Spell>;

// A run's whole time on one device.
struct Tenure {
  Usage usage;
  Share share = 0;
  Seconds measured = 0;
  Seconds unmeasured = 0;
  Seconds until = 0;
};

Spells spells_of(const Conduct& conduct) {
  Spells spells;
  for (const Stint& stint : conduct.stints) {
    if (stint.buckets.empty()) spells.push_back({&stint, stint.time, stint.usage});
    for (const auto& [time, usage] : stint.buckets) spells.push_back({&stint, time, usage});
  }
  return spells;
}

Spells take_if(Spells& spells, const std::function<bool(const Spell&)>& is_taken) {
  Spells taken;
  std::ranges::copy_if(spells, std::back_inserter(taken), is_taken);
  std::erase_if(spells, is_taken);
  return taken;
}

Spells in_window(Spells spells, Interval window) { return take(spells, {&window, 1}); }

std::int64_t idle_in(const Spell& spell) { return spell.usage.idle; }

Judgement judgement_on(FindingKind kind, Spells spells, const std::function<std::int64_t(const Spell&)>& lost_in) {
  Judgement judgement{.kind = kind, .usage = sum_of(spells)};
  // Time without a reading is no part of what an owner is told of.
  if (kind != kDeviceFault) {
    std::erase_if(spells, [](const Spell& spell) { return spell.usage.measured() + spell.usage.burst == 0; });
  }
  judgement.length = length_of(times_of(spells));
  std::set<const BookedDevice*> seen;
  for (const Spell& spell : spells) {
    if (const auto amount = lost_in(spell); amount > 0) judgement.losses.push_back({spell.stint, spell.time, amount});
    if (seen.insert(spell.stint->device).second) judgement.devices.push_back(spell.stint->device);
    judgement.peak_memory_bytes = std::max(judgement.peak_memory_bytes, spell.stint->peak_memory_bytes);
    judgement.until = std::max(judgement.until, spell.time.to);
  }
  return judgement;
}

const Fault* last_fault_in(const Judgement& judgement) {
  const Fault* last = nullptr;
  for (const Fault& fault : judgement.devices.front()->faults) {
    const auto touches = [&](const Loss& loss) { return !loss.time.within(fault.time).empty(); };
    if (std::ranges::any_of(judgement.losses, touches)) last = &fault;
  }
  return last;
}

bool is_exempt(const FindingRules& rules, const Run& run, Seconds held_for, FindingKind kind) {
  return std::ranges::any_of(rules.exemptions, [&](const Exemption& one) { return one.covers(run, held_for, kind); });
}

// Each rule takes its spells out of `spells_`, so no later one can count them again.
class Judge {
 public:
  Judge(const Conduct& conduct, Interval window, const FindingRules& rules)
      : conduct_(conduct), window_(window), rules_(rules), spells_(spells_of(conduct)) {
    for (const auto* stints : {&conduct.stints, &conduct.elsewhere}) {
      for (const Stint& stint : *stints) add_to_tenure(stint);
    }
  }

  std::vector<Judgement> judge() && {
    find_use_without_share();
    held_for_ = std::max(held_for_, length_of(times_of(spells_)));
    find_faults();
    if (held_for_ >= rules_.shortest_job) {
      find_unused_devices();
      find_idle_stretches();
      if (!find_smaller_slice()) find_low_use();
    }
    std::erase_if(found_, [&](const Judgement& one) {
      return one.losses.empty() || is_exempt(rules_, conduct_.run, held_for_, one.kind);
    });
    return std::move(found_);
  }

 private:
  void add_to_tenure(const Stint& stint) {
    if (stint.share == 0) return;
    Tenure& tenure = tenures_[stint.device];
    tenure.usage += stint.usage;
    tenure.share = std::max(tenure.share, stint.share);
    tenure.measured += stint.usage.measured() / stint.share;
    tenure.unmeasured += stint.usage.unmeasured / stint.share;
    tenure.until = std::max(tenure.until, stint.time.to);
    held_for_ = std::max(held_for_, tenure.measured + tenure.unmeasured);
    held_until_ = std::max(held_until_, tenure.until);
  }

  void find_use_without_share() {
    const Spells unheld = take_if(spells_, [](const Spell& spell) { return spell.stint->share == 0; });
    found_.push_back(judgement_on(kNoShare, in_window(unheld, window_), [](auto& spell) { return spell.usage.burst; }));
  }

  // A job cannot be blamed for waiting while one of its devices is down, so none of that time is waste.
  void find_faults() {
    std::map<const BookedDevice*, Spells> failed;
    std::vector<Interval> excused;
    for (const Spell& spell : spells_) {
      if (!spell.stint->watched) continue;
      for (const Fault& fault : spell.stint->device->faults) {
        if (spell.time.within(fault.time).empty()) continue;
        // A bucket's sums do not tell when it was used, but it was hardly while the device was down.
        Spell part = spell.within(fault.time);
        const std::int64_t held = part.usage.held();
        part.usage = {.used = std::max<std::int64_t>(held - spell.usage.idle - spell.usage.unmeasured, 0)};
        part.usage.unmeasured = held - part.usage.used;
        failed[spell.stint->device].push_back(part);
        excused.push_back({round_down(part.time.from, kQuarterHour), round_up(part.time.to, kQuarterHour)});
      }
    }
    for (const auto& [device, spells] : failed) {
      Judgement found =
          judgement_on(kDeviceFault, in_window(spells, window_), [](auto& spell) { return spell.usage.unmeasured; });
      if (found.losses.empty()) continue;
      found.fault = last_fault_in(found);
      found_.push_back(std::move(found));
    }
    if (!excused.empty()) take(spells_, joined(std::move(excused)));
  }

  // In a tenure of less than a quarter-hour, less work than that is use.
  bool was_used(const Tenure& tenure) const {
    return !is_unused(tenure.usage.busy(), tenure.share, rules_) || tenure.usage.is_above(rules_.idle_ratio);
  }

  bool was_never_used(const Tenure& tenure) const {
    return !was_used(tenure) && tenure.unmeasured <= kBlink && tenure.measured >= rules_.never_used_after;
  }

  void find_unused_devices() {
    if (conduct_.imported > kBlink) return;
    std::map<const BookedDevice*, const Tenure*> others;
    for (const Stint& stint : conduct_.stints) {
      const auto tenure = tenures_.find(stint.device);
      if (tenure != tenures_.end() && !was_never_used(tenure->second)) others.emplace(stint.device, &tenure->second);
    }
    const bool is_all = std::ranges::all_of(
        tenures_, [&](const auto& tenure) { return !was_used(tenure.second) && tenure.second.unmeasured <= kBlink; });
    const bool is_some = std::ranges::any_of(others, [&](const auto& other) { return was_used(*other.second); });
    if (is_all ? held_for_ < rules_.never_used_after : !is_some) return;

    const Spells unused =
        take_if(spells_, [&](const Spell& spell) { return is_all || !others.contains(spell.stint->device); });
    Judgement found = judgement_on(is_all ? kNeverUsed : kUnusedDevices, in_window(unused, window_), idle_in);
    for (const BookedDevice* device : found.devices) {
      found.unused_for = std::max(found.unused_for, tenures_.at(device).measured);
      found.until = std::max(found.until, tenures_.at(device).until);
    }
    if (is_all) others.clear();
    found.other_devices = others.size();
    for (const auto& [device, tenure] : others) found.other_usage += tenure->usage;
    found_.push_back(std::move(found));
  }

  bool is_busy(const Spell& spell) const { return spell.usage.is_above(rules_.idle_ratio); }

  void find_idle_stretches() {
    Seconds first_use = conduct_.had_busy_bucket_earlier ? 0 : kEndOfTime;
    std::vector<Interval> not_idle;
    for (const Spell& spell : spells_) {
      if (is_busy(spell)) first_use = std::min(first_use, spell.time.from);
      if (is_busy(spell) || spell.stint->is_blurred() || spell.usage.unmeasured > kBlink * spell.stint->share) {
        not_idle.push_back(spell.time);
      }
    }
    const Seconds read_from = conduct_.stints.front().time.from;
    bool held_just_before = false;
    for (const Stint& earlier : conduct_.elsewhere) {
      if (earlier.share == 0 || earlier.time.from >= read_from) continue;
      if (earlier.usage.is_above(rules_.idle_ratio)) first_use = 0;
      held_just_before = held_just_before || earlier.time.to == read_from;
    }
    auto stretches = without(times_of(spells_), joined(std::move(not_idle)));
    std::erase_if(stretches, [&](Interval stretch) {
      return stretch.from < first_use || stretch.length() < rules_.gone_idle_after || stretch.within(window_).empty();
    });
    if (stretches.empty()) return;
    Judgement found = judgement_on(kGoneIdle, in_window(take(spells_, stretches), window_), idle_in);
    found.until = stretches.back().to;
    found.began_earlier = held_just_before && stretches.front().from == read_from;
    found.stretches = std::move(stretches);
    found_.push_back(std::move(found));
  }

  // Where slices are exempt, as at a site that cuts none, the run may still have low use.
  bool find_smaller_slice() {
    if (is_exempt(rules_, conduct_.run, held_for_, kOversized)) return false;
    double peak_use = 0;
    bool is_used = false;
    for (const Spell& spell : spells_) {
      if (spell.stint->is_blurred()) return false;
      // The few seconds that a job has of its first bucket are no peak.
      const auto whole = static_cast<double>(kWhole * std::max(spell.time.length(), kQuarterHour));
      peak_use = std::max(peak_use, static_cast<double>(spell.usage.busy()) / whole);
      is_used = is_used || is_busy(spell);
    }
    // A job that was measured through no whole bucket still peaked at its mean, or above.
    if (const Usage all = sum_of(spells_); all.measured() > 0) {
      const double mean = static_cast<double>(all.busy()) / static_cast<double>(all.measured());
      peak_use = std::max(peak_use, mean * share_to_ratio(spells_.front().stint->share));
    }
    const auto slice = is_used ? slice_for(conduct_, peak_use, rules_) : std::nullopt;
    if (!slice) return false;
    Judgement found = judgement_on(kOversized, in_window(spells_, window_), [&](const Spell& spell) {
      const Share held = spell.stint->share;
      return std::min(static_cast<std::int64_t>(prorate(spell.usage.measured(), held - slice->share, held)),
                      spell.usage.idle);
    });
    if (found.length < rules_.shortest_job) return false;
    for (const auto* stints : {&conduct_.stints, &conduct_.elsewhere}) {
      for (const Stint& stint : *stints) {
        if (stint.share > 0) found.peak_memory_bytes = std::max(found.peak_memory_bytes, stint.peak_memory_bytes);
      }
    }
    found.slice = *slice;
    found.peak_use = peak_use;
    found.until = held_until_;
    found_.push_back(std::move(found));
    return true;
  }

  void find_low_use() {
    Judgement found = judgement_on(kLowUse, in_window(std::move(spells_), window_), idle_in);
    const auto measured = static_cast<double>(found.usage.measured());
    if (found.length < rules_.shortest_job || static_cast<double>(found.usage.used) > rules_.low_use_ratio * measured) {
      return;
    }
    if (found.until == window_.to) found.until = held_until_;
    found_.push_back(std::move(found));
  }

  const Conduct& conduct_;
  Interval window_;
  const FindingRules& rules_;
  Spells spells_;
  std::map<const BookedDevice*, Tenure> tenures_;
  Seconds held_for_ = 0;
  Seconds held_until_ = 0;
  std::vector<Judgement> found_;
};

}  // namespace

std::vector<Judgement> judge(const Conduct& conduct, Interval window, const FindingRules& rules) {
  return conduct.stints.empty() ? std::vector<Judgement>{} : Judge(conduct, window, rules).judge();
}

std::optional<Judgement> judge_down_time(const Conduct& conduct, Interval window, const FindingRules& rules) {
  Judgement found = judgement_on(kDeviceFault, in_window(spells_of(conduct), window),
                                 [](const Spell& spell) { return spell.usage.held(); });
  if (found.losses.empty() || is_exempt(rules, conduct.run, kEndOfTime, kDeviceFault)) return std::nullopt;
  found.fault = last_fault_in(found);
  return found;
}

bool is_unused(std::int64_t busy, Share share, const FindingRules& rules) {
  return static_cast<double>(busy) <= rules.idle_ratio * static_cast<double>(share * kQuarterHour);
}

std::optional<Slice> slice_for(const Conduct& conduct, double use, const FindingRules& rules) {
  // A job of several devices is left alone, as slices cannot talk to each other as whole devices do.
  const Stint* held = nullptr;
  std::int64_t memory = 0;
  for (const auto* stints : {&conduct.stints, &conduct.elsewhere}) {
    for (const Stint& stint : *stints) {
      if (stint.share == 0) continue;
      if (held == nullptr) held = &stint;
      if (stint.device != held->device || stint.share != held->share) return std::nullopt;
      if (stint.usage.measured() == 0) continue;
      if (!stint.peak_memory_bytes) return std::nullopt;
      memory = std::max(memory, *stint.peak_memory_bytes);
      use = std::max(use, static_cast<double>(stint.usage.busy()) /
                              static_cast<double>(kWhole * std::max(stint.time.length(), kQuarterHour)));
    }
  }
  if (held == nullptr || memory == 0 || conduct.imported > kBlink) return std::nullopt;
  if (held->share < kWhole && held->device->profile.empty()) return std::nullopt;
  return smaller_slice(held->device->model, held->share, memory, use, rules.slice_headroom_ratio);
}

}  // namespace gauger::report
