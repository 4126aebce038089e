#include "report/finding_words.h"

#include <fmt/format.h>

#include "base/text.h"
#include "model/postings.h"
#include "views/figures.h"
#include "wire/record.h"

namespace gauger::report {
namespace {

std::optional<double> use_in(const Usage& usage) {
  if (usage.measured() == 0) return std::nullopt;
  return static_cast<double>(usage.used) / static_cast<double>(usage.measured());
}

std::string time_spent(Seconds length) { return format_duration(std::chrono::seconds{length}); }

class Wording {
 public:
  Wording(Finding& finding, const Judgement& judgement, const settings::Zone& zone)
      : finding_(finding), found_(judgement), zone_(zone) {}

  void write() {
    finding_.figures = {{"devices", static_cast<std::int64_t>(found_.devices.size())},
                        {"model", wire::known(model())},
                        {"seconds", found_.length}};
    if (found_.kind == FindingKind::kDeviceFault) return write_fault();
    if (found_.kind == FindingKind::kNoShare) return write_no_share();
    add({{"utilization_ratio", wire::known(use_in(found_.usage))},
         {"estimated", found_.usage.estimated > 0},
         {"no_process_hours", in_device_hours(found_.usage.no_process)},
         {"peak_memory_bytes", wire::known(found_.peak_memory_bytes)}});
    if (found_.kind == FindingKind::kNeverUsed) write_never_used();
    if (found_.kind == FindingKind::kGoneIdle) write_gone_idle();
    if (found_.kind == FindingKind::kLowUse) write_low_use();
    if (found_.kind == FindingKind::kUnusedDevices) write_unused_devices();
    if (found_.kind == FindingKind::kOversized) write_oversized();
    if (found_.kind == FindingKind::kGangWait) write_gang_wait();
  }

 private:
  void add(const Figures& more) { finding_.figures.insert(finding_.figures.end(), more.begin(), more.end()); }

  // Empty if they differ.
  std::string model() const {
    const std::string& first = found_.devices.front()->model;
    return std::ranges::all_of(found_.devices, [&](auto* device) { return device->model == first; }) ? first : "";
  }

  // "2 x NVIDIA L40S", "a 3g.40gb slice of NVIDIA H100 NVL"
  std::string devices() const {
    const auto count = static_cast<std::int64_t>(found_.devices.size());
    const std::string& profile = found_.devices.front()->profile;
    const bool has_slice = std::ranges::any_of(found_.devices, [](auto* device) { return !device->profile.empty(); });
    if (model().empty()) return count_of(count, "device");
    if (!has_slice) return count == 1 ? "one " + model() : fmt::format("{} x {}", count, model());
    return count == 1 ? fmt::format("a {} slice of {}", profile, model())
                      : fmt::format("{} slices of {}", count, model());
  }

  std::string_view them() const { return found_.devices.size() == 1 ? "it" : "them"; }

  std::string minute(Seconds time) const {
    const std::string text = zone_.format_local(time);
    return text.substr(0, text.rfind(':'));
  }

  // Nearly all: a process may have outlived its work by a moment.
  bool mostly_had_no_process() const {
    return found_.whole_usage.no_process >= found_.whole_usage.idle - found_.whole_usage.idle / 20;
  }

  bool had_no_process() const { return found_.whole_usage.no_process == found_.whole_usage.measured(); }

  std::string on_processes() const {
    if (!mostly_had_no_process()) return "";
    return fmt::format(", {}with no process on {}", had_no_process() ? "" : "mostly ", them());
  }

  // Imported history lists no processes: it only shows that memory was empty.
  std::string on_what_ran() const {
    if (!had_no_process()) return on_memory();
    return found_.was_watched ? "; no process ran there" : "; no reading shows a process there";
  }

  std::string length() const { return time_spent(found_.length) + (found_.is_cut ? " in this window" : ""); }

  std::string on_memory() const {
    if (found_.peak_memory_bytes.value_or(0) == 0) return "";
    return fmt::format(", with at most {} of memory{}", views::size(found_.peak_memory_bytes),
                       found_.devices.size() == 1 ? "" : " on one");
  }

  static std::string_view on_estimate(const Usage& usage) {
    return usage.estimated > 0 ? " (estimated from memory)" : "";
  }

  void write_never_used() {
    add({{"unused_seconds", found_.unused_for}});
    finding_.evidence = fmt::format("Held {} for {} and never used {}{}.", devices(), time_spent(found_.unused_for),
                                    them(), on_what_ran());
    finding_.advice = mostly_had_no_process() ? "Check that the program starts and sees its devices, or ask for none."
                                              : "Check that the program computes on the device, or end it.";
  }

  void write_gone_idle() {
    const Interval longest = std::ranges::max(found_.stretches, {}, &Interval::length);
    const bool may_be_longer = found_.began_earlier || found_.ended_later;
    const bool may_be_earlier = found_.began_earlier && longest == found_.stretches.front();
    add({{"stretches", static_cast<std::int64_t>(found_.stretches.size())},
         {"longest_idle_seconds", longest.length()},
         {"longest_idle_from", zone_.format(longest.from)}});
    const std::string stretch =
        fmt::format("{}{} from {}", may_be_longer ? "at least " : "", time_spent(longest.length()),
                    minute(longest.from) + (may_be_earlier ? " or before" : ""));
    finding_.evidence =
        found_.stretches.size() == 1
            ? fmt::format("After earlier use, left {} idle for {}{}.", devices(), stretch, on_processes())
            : fmt::format("After earlier use, left {} idle {} times{}; the longest was {}.", devices(),
                          found_.stretches.size(), on_processes(), stretch);
    finding_.advice = mostly_had_no_process()
                          ? "Let the job end when its program does, or give it a shorter time limit."
                          : "See whether the program hangs or waits, and end it between uses.";
  }

  void write_low_use() {
    finding_.evidence = fmt::format("Held {} for {} at {} use{}{}.", devices(), length(),
                                    views::percent(use_in(found_.usage)), on_estimate(found_.usage), on_memory());
    finding_.advice = "Run it under gauger profile to see what it waits for, or let it share a device.";
  }

  void write_unused_devices() {
    const std::size_t unused = found_.devices.size();
    const std::size_t others = found_.other_devices;
    add({{"unused_seconds", found_.unused_for},
         {"other_devices", static_cast<std::int64_t>(others)},
         {"other_utilization_ratio", wire::known(use_in(found_.other_usage))}});
    finding_.evidence =
        fmt::format("Never used {} of its {} devices in {}{}, while the {} ran at {}{}.", unused, unused + others,
                    time_spent(found_.unused_for), on_processes(), others == 1 ? "other" : "others",
                    views::percent(use_in(found_.other_usage)), on_estimate(found_.other_usage));
    finding_.advice = fmt::format("Ask for {}, or have the program use all {}.",
                                  count_of(static_cast<std::int64_t>(others), "device"), unused + others);
  }

  void write_oversized() {
    const Slice& slice = found_.slice;
    add({{"peak_utilization_ratio", found_.peak_use},
         {"slice", std::string(slice.name)},
         {"slice_share", share_to_ratio(slice.share)},
         {"slice_memory_bytes", slice.memory_bytes}});
    finding_.evidence =
        fmt::format("Held {} for {}, and needed at most {}, and {}{} of a whole device in its busiest {}{}.", devices(),
                    length(), views::size(found_.peak_memory_bytes), views::percent(found_.peak_use),
                    on_estimate(found_.usage), found_.peak_length > kQuarterHour ? "hour" : "quarter-hour",
                    found_.is_peak_near_window ? " in or near the window" : "");
    finding_.advice = fmt::format("Try a {} slice, which has {} and {} of a device.", slice.name,
                                  views::size(slice.memory_bytes), views::percent(share_to_ratio(slice.share)));
  }

  void write_gang_wait() {
    const auto pods = static_cast<std::int64_t>(found_.pods);
    const Interval longest = std::ranges::max(found_.shortfalls, {}, &Interval::length);
    add({{"gang", finding_.gang},
         {"pods", pods},
         {"stretches", static_cast<std::int64_t>(found_.shortfalls.size())},
         {"longest_idle_seconds", longest.length()},
         {"longest_idle_from", zone_.format(longest.from)}});
    const std::string when = found_.shortfalls.size() == 1 ? " from " + minute(longest.from)
                                                           : fmt::format(", in {} stretches", found_.shortfalls.size());
    finding_.evidence =
        fmt::format("Only part of it had started for {}{}, while {} held {} at {} use{}.", length(), when,
                    count_of(pods, "pod"), devices(), views::percent(use_in(found_.usage)), on_estimate(found_.usage));
    finding_.advice = "Declare it a gang if it is none, and have gauger scheduler start its pods all at once.";
  }

  void write_no_share() {
    // The books mark only the use within a share as estimated, and Ascend tells no process's own.
    const bool is_estimated = std::ranges::any_of(found_.devices, [](auto* one) { return one->vendor == "ascend"; });
    add({{"estimated", is_estimated}});
    finding_.evidence =
        fmt::format("Computed on {} for {} while others held {}, and was not billed for {} hours of use{}.", devices(),
                    length(), them(), views::hours(found_.usage.burst), is_estimated ? " (estimated from memory)" : "");
    finding_.advice = "Ask the scheduler for a device; in Slurm, ConstrainDevices=yes keeps jobs to their own.";
  }

  void write_fault() {
    const BookedDevice& device = *found_.devices.front();
    const Fault* fault = found_.fault;
    const bool is_held = !finding_.run.key.empty();
    add({{"device", device.uuid},
         {"held", is_held},
         {"incident", fault != nullptr ? wire::known(fault->incident) : wire::Value{}},
         {"incident_time", fault != nullptr ? wire::Value{zone_.format(fault->time.from)} : wire::Value{}}});
    finding_.evidence = fmt::format(
        "{} {} was down for {} while {} held it; {}.", views::name_or_unknown(device.model), device.uuid, length(),
        is_held ? "the run" : "nobody",
        fault != nullptr ? fmt::format("the event of {} says: {}", minute(fault->time.from), fault->incident)
                         : "no event tells why");
    finding_.advice = is_held ? "This is not the owner's doing: consider crediting these hours, and check the device."
                              : "Run gauger health on its node, and reset or replace the device if this recurs.";
  }

  Finding& finding_;
  const Judgement& found_;
  const settings::Zone& zone_;
};

}  // namespace

void put_into_words(Finding& finding, const Judgement& judgement, const settings::Zone& zone) {
  Wording(finding, judgement, zone).write();
}

}  // namespace gauger::report
