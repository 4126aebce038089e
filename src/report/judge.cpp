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
  Interval time{kEndOfTime, 0};
  bool watched = true;
  std::optional<std::int64_t> peak_memory_bytes;
};

// So much low use in a window is told of, however busy the run was at other times.
constexpr Seconds kLowUseByItself = kDay;

bool reaches_beyond(Interval time, Interval window) { return time.from < window.from || time.to > window.to; }

bool reaches_beyond(const Conduct& conduct, Interval window, bool with_share) {
  const auto is_beyond = [&](const Stint& one) {
    return (one.share > 0) == with_share && reaches_beyond(one.time, window);
  };
  return std::ranges::any_of(conduct.stints, is_beyond) || std::ranges::any_of(conduct.elsewhere, is_beyond);
}

bool has_fault_across_edge(const BookedDevice& device, Interval window) {
  return std::ranges::any_of(device.faults, [&](const Fault& fault) {
    return !fault.time.within(window).empty() && reaches_beyond(fault.time, window);
  });
}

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
    find_gang_wait();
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
    tenure.time = spanning(tenure.time, stint.time);
    tenure.watched = tenure.watched && stint.watched;
    tenure.peak_memory_bytes = std::max(tenure.peak_memory_bytes, stint.peak_memory_bytes);
    held_for_ = std::max(held_for_, tenure.measured + tenure.unmeasured);
    life_ = spanning(life_, stint.time);
  }

  // Where Prometheus has no samples nothing is booked, so a gap counts too, and there its first and last reading do
  // not tell when a device was held.
  Seconds unseen_in(const Tenure& tenure) const {
    return std::max(tenure.unmeasured, (tenure.watched ? tenure.time : life_).length() - tenure.measured);
  }

  void find_use_without_share() {
    const Spells unheld = take_if(spells_, [](const Spell& spell) { return spell.stint->share == 0; });
    found_.push_back(judgement_on(kNoShare, in_window(unheld, window_), [](auto& spell) { return spell.usage.burst; }));
    found_.back().is_cut = reaches_beyond(conduct_, window_, false);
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
      found.is_cut = reaches_beyond(conduct_, window_, true) && has_fault_across_edge(*device, window_);
      found_.push_back(std::move(found));
    }
    if (!excused.empty()) take(spells_, joined(std::move(excused)));
  }

  // Nor can it be blamed for waiting for the rest of its gang. Work that it did meanwhile is still use.
  void find_gang_wait() {
    const std::vector<Interval>& shortfalls = conduct_.shortfalls.times;
    if (shortfalls.empty()) return;
    met_shortfall_ = take_if(spells_, [&](const Spell& spell) { return !overlapping(shortfalls, spell.time).empty(); });
    Spells waiting;
    for (const auto& [stint, time, usage] : met_shortfall_) {
      for (const BucketPiece& piece : cut_at_shortfalls(amounts_of(usage), time, stint->share, shortfalls)) {
        (piece.is_short ? waiting : spells_).push_back({stint, piece.time, usage_of(piece.amounts)});
      }
    }
    waiting = in_window(std::move(waiting), window_);
    Judgement found = judgement_on(kGangWait, waiting, idle_in);
    std::erase_if(waiting, [](const Spell& spell) { return spell.usage.measured() == 0; });
    found.shortfalls = times_of(waiting);
    found.is_cut = reaches_beyond(spanning(shortfalls.front(), shortfalls.back()), window_);
    found.until = shortfalls.back().to;
    found_.push_back(std::move(found));
  }

  Seconds waited_in(Interval time) const {
    Seconds length = 0;
    for (const Interval one : overlapping(conduct_.shortfalls.times, time)) length += one.within(time).length();
    return length;
  }

  // How long it was measured, but for its gang's shortfalls.
  Seconds own_time_of(const Tenure& tenure) const { return tenure.measured - waited_in(tenure.time); }

  // In a tenure of less than a quarter-hour, less work than that is use.
  bool was_used(const Tenure& tenure) const {
    return !is_unused(tenure.usage.busy(), tenure.share, rules_) || tenure.usage.is_above(rules_.idle_ratio);
  }

  bool was_never_used(const Tenure& tenure) const {
    return !was_used(tenure) && unseen_in(tenure) <= kBlink && own_time_of(tenure) >= rules_.never_used_after;
  }

  // Between its last reading on one device and its first on the next.
  Seconds time_between_devices() const {
    std::vector<Interval> times;
    times.reserve(tenures_.size());
    for (const auto& [device, tenure] : tenures_) times.push_back(tenure.time);
    times = joined(std::move(times));
    return times.empty() ? 0 : spanning(times.front(), times.back()).length() - length_of(times);
  }

  void find_unused_devices() {
    if (conduct_.imported > kBlink) return;
    std::map<const BookedDevice*, const Tenure*> others;
    for (const Stint& stint : conduct_.stints) {
      const auto tenure = tenures_.find(stint.device);
      if (tenure != tenures_.end() && !was_never_used(tenure->second)) others.emplace(stint.device, &tenure->second);
    }
    const bool is_all = time_between_devices() <= kBlink && std::ranges::all_of(tenures_, [&](const auto& tenure) {
                          return !was_used(tenure.second) && unseen_in(tenure.second) <= kBlink;
                        });
    const bool is_some = std::ranges::any_of(others, [&](const auto& other) { return was_used(*other.second); });
    if (is_all ? held_for_ - waited_in(life_) < rules_.never_used_after : !is_some) return;

    const Spells unused =
        take_if(spells_, [&](const Spell& spell) { return is_all || !others.contains(spell.stint->device); });
    Judgement found = judgement_on(is_all ? kNeverUsed : kUnusedDevices, in_window(unused, window_), idle_in);
    found.was_watched = true;
    for (const BookedDevice* device : found.devices) {
      const Tenure& tenure = tenures_.at(device);
      found.unused_for = std::max(found.unused_for, own_time_of(tenure));
      found.until = std::max(found.until, tenure.time.to);
      found.peak_memory_bytes = std::max(found.peak_memory_bytes, tenure.peak_memory_bytes);
      found.whole_usage += tenure.usage;
      found.was_watched = found.was_watched && tenure.watched && unseen_in(tenure) == 0;
    }
    if (is_all) others.clear();
    found.other_devices = others.size();
    for (const auto& [device, tenure] : others) found.other_usage += tenure->usage;
    found_.push_back(std::move(found));
  }

  bool is_busy(const Spell& spell) const { return spell.usage.is_above(rules_.idle_ratio); }

  bool held_elsewhere_at(Seconds time) const {
    return std::ranges::any_of(conduct_.elsewhere, [&](const Stint& stint) {
      return stint.share > 0 && stint.time.from <= time && time < stint.time.to;
    });
  }

  void find_idle_stretches() {
    Seconds first_use = conduct_.had_busy_bucket_earlier ? 0 : kEndOfTime;
    std::vector<Interval> not_idle;
    for (const Spell& spell : spells_) {
      if (is_busy(spell)) first_use = std::min(first_use, spell.time.from);
      if (is_busy(spell) || spell.stint->is_blurred() || spell.usage.unmeasured > kBlink * spell.stint->share) {
        not_idle.push_back(spell.time);
      }
    }
    for (const Spell& spell : met_shortfall_) {
      if (is_busy(spell)) first_use = std::min(first_use, spell.time.from);
    }
    const Seconds read_from = conduct_.stints.front().time.from;
    for (const Stint& earlier : conduct_.elsewhere) {
      if (earlier.share == 0 || earlier.time.from >= read_from) continue;
      if (earlier.usage.is_above(rules_.idle_ratio)) first_use = 0;
    }
    auto stretches = without(times_of(spells_), joined(std::move(not_idle)));
    std::erase_if(stretches, [&](Interval stretch) {
      return stretch.from < first_use || stretch.length() < rules_.gone_idle_after || stretch.within(window_).empty();
    });
    if (stretches.empty()) return;
    const Spells idle = take(spells_, stretches);
    Judgement found = judgement_on(kGoneIdle, in_window(idle, window_), idle_in);
    found.whole_usage = sum_of(idle);
    found.until = stretches.back().to;
    found.began_earlier = stretches.front().from == read_from && held_elsewhere_at(read_from - 1);
    found.ended_later =
        held_elsewhere_at(found.until) && std::ranges::none_of(conduct_.stints, [&](const Stint& stint) {
          return stint.share > 0 && stint.time.to > found.until;
        });
    found.stretches = std::move(stretches);
    found_.push_back(std::move(found));
  }

  // Where slices are exempt, as at a site that cuts none, the run may still have low use.
  bool find_smaller_slice() {
    if (is_exempt(rules_, conduct_.run, held_for_, kOversized)) return false;
    double peak_use = 0;
    bool is_used = false;
    for (const Spells* spells : {&spells_, &met_shortfall_}) {
      for (const Spell& spell : *spells) {
        if (spell.stint->is_blurred()) return false;
        // The few seconds that a job has of its first bucket are no peak.
        const auto whole = static_cast<double>(kWhole * std::max(spell.time.length(), kQuarterHour));
        peak_use = std::max(peak_use, static_cast<double>(spell.usage.busy()) / whole);
        is_used = is_used || is_busy(spell);
      }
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
    for (const Spell& spell : spells_) found.peak_length = std::max(found.peak_length, spell.stint->bucket_seconds);
    found.is_peak_near_window = std::ranges::any_of(conduct_.elsewhere, [](auto& stint) { return stint.share > 0; });
    found.is_cut = reaches_beyond(conduct_, window_, true);
    found.until = life_.to;
    found_.push_back(std::move(found));
    return true;
  }

  bool had_low_use_in_life() const {
    Usage life;
    for (const auto& [device, tenure] : tenures_) {
      if (was_never_used(tenure)) continue;
      life += tenure.usage;
      life.idle -= std::min(tenure.usage.idle, tenure.share * waited_in(tenure.time));
    }
    return is_low(life);
  }

  bool is_low(const Usage& usage) const {
    return static_cast<double>(usage.used) <= rules_.low_use_ratio * static_cast<double>(usage.measured());
  }

  void find_low_use() {
    Judgement found = judgement_on(kLowUse, in_window(std::move(spells_), window_), idle_in);
    if (found.length < rules_.shortest_job || !is_low(found.usage)) return;
    found.is_cut = reaches_beyond(conduct_, window_, true);
    // The window may hold just the quiet start or end of a busy job.
    if (found.is_cut && found.length < kLowUseByItself && !had_low_use_in_life()) return;
    if (found.until == window_.to) found.until = life_.to;
    found_.push_back(std::move(found));
  }

  const Conduct& conduct_;
  Interval window_;
  const FindingRules& rules_;
  Spells spells_;
  // As they were before they were cut.
  Spells met_shortfall_;
  std::map<const BookedDevice*, Tenure> tenures_;
  Seconds held_for_ = 0;
  Interval life_{kEndOfTime, 0};
  std::vector<Judgement> found_;
};

}  // namespace

std::vector<Judgement> judge(const Conduct& conduct, Interval window, const FindingRules& rules) {
  return conduct.stints.empty() ? std::vector<Judgement>{} : Judge(conduct, window, rules).judge();
}

void add_to_gang(Judgement& gang, const Judgement& pod) {
  gang.kind = kGangWait;
  ++gang.pods;
  gang.usage += pod.usage;
  gang.shortfalls.insert(gang.shortfalls.end(), pod.shortfalls.begin(), pod.shortfalls.end());
  gang.shortfalls = joined(std::move(gang.shortfalls));
  gang.length = length_of(gang.shortfalls);
  for (const BookedDevice* device : pod.devices) {
    if (std::ranges::count(gang.devices, device) == 0) gang.devices.push_back(device);
  }
  gang.peak_memory_bytes = std::max(gang.peak_memory_bytes, pod.peak_memory_bytes);
  gang.until = std::max(gang.until, pod.until);
  gang.is_cut = gang.is_cut || pod.is_cut;
}

std::optional<Judgement> judge_down_time(const Conduct& conduct, Interval window, const FindingRules& rules) {
  Judgement found = judgement_on(kDeviceFault, in_window(spells_of(conduct), window),
                                 [](const Spell& spell) { return spell.usage.held(); });
  if (found.losses.empty() || is_exempt(rules, conduct.run, kEndOfTime, kDeviceFault)) return std::nullopt;
  found.fault = last_fault_in(found);
  // Down time is booked by the day, so at midnight only its fault tells that it goes on.
  found.is_cut = reaches_beyond(conduct, window, true) || has_fault_across_edge(*found.devices.front(), window);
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
