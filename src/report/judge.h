#pragma once

#include "model/conduct.h"
#include "model/finding_rules.h"
#include "report/slices.h"

// The rules of findings: pure functions of what a run did.
namespace gauger::report {

// So short a time without a reading, as when a scheduler tells of a start late, hides no work.
inline constexpr Seconds kBlink = 2 * kMinute;

// The time lost in one spell, which is taken to be spread evenly over it.
struct Loss {
  const Stint* stint = nullptr;
  Interval time;
  std::int64_t amount = 0;
};

// A finding before it is priced and put into words. It points into the conduct.
struct Judgement {
  FindingKind kind = FindingKind::kNeverUsed;
  // Within the window.
  std::vector<Loss> losses;
  // Of the spells that the losses are from: their sums, how long they lasted, and their devices.
  Usage usage;
  Seconds length = 0;
  std::vector<const BookedDevice*> devices;
  std::optional<std::int64_t> peak_memory_bytes;
  // The last moment at which it is known to have been so, also past the window.
  Seconds until = 0;
  // The window holds only a part of the time that `length` would have.
  bool is_cut = false;

  // Of all the time that devices are said to have been unused or idle, also outside the window.
  Usage whole_usage;
  // An agent read all of that time, so it saw any process.
  bool was_watched = false;

  // How long devices that were never used have been held, also outside the window.
  Seconds unused_for = 0;
  // Beside those: how many others the run held, and their sums.
  std::size_t other_devices = 0;
  Usage other_usage;

  // The idle stretches that touch the window, whole, though the first and last may reach beyond what was read.
  std::vector<Interval> stretches;
  bool began_earlier = false;
  bool ended_later = false;

  Slice slice;
  // Of the whole device, in the busiest bucket.
  double peak_use = 0;
  // The longest of the buckets that were compared.
  Seconds peak_length = 0;
  // Only the mean is known of the run's other days.
  bool is_peak_near_window = false;

  // The last one in the window, if its events are still kept.
  const Fault* fault = nullptr;

  // Of a half-started gang: when it was short in the window, `joined`, and how many of its pods lost time.
  std::vector<Interval> shortfalls;
  std::size_t pods = 0;
};

// Each wasted hour is under one kind. Exempt kinds are left out. A stint's buckets are needed as `suspect` says.
std::vector<Judgement> judge(const Conduct& conduct, Interval window, const FindingRules& rules);

// Makes the `kGangWait` of one pod part of its whole gang's, which has no losses and may outlive the conduct.
void add_to_gang(Judgement& gang, const Judgement& pod);

// For a conduct whose stints are the time that one device was down and unheld.
std::optional<Judgement> judge_down_time(const Conduct& conduct, Interval window, const FindingRules& rules);

// A device has not been used if it was busy for no more than one idle quarter-hour may be.
bool is_unused(std::int64_t busy, Share share, const FindingRules& rules);

// For a run that held one device or slice, and all of it, with its memory known. `use` is of the whole device.
std::optional<Slice> slice_for(const Conduct& conduct, double use, const FindingRules& rules);

}  // namespace gauger::report
