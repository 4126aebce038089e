#include "base/error.h"
#include "cli/sampling.h"
#include "compat/sample_json.h"
#include "compat/sample_text.h"

namespace gauger::cli {
namespace {

constexpr int kDeviceHasFailed = 3;

// A node whose driver hides some of its devices, or all, must not pass for a healthy one.
void refuse_if_blind(const Snapshot& snapshot) {
  const auto failing = std::ranges::find_if(snapshot.collectors, [](const CollectorStatus& collector) {
    const bool is_driver = collector.name == "nvml" || collector.name == "dcmi" || collector.name == "amdgpu";
    return is_driver && collector.state == CollectorStatus::State::kFailing;
  });
  if (failing == snapshot.collectors.end()) return;
  const std::string which = snapshot.devices.empty() ? "no" : "not every";
  throw Error(which + " device can be checked, as " + failing->name + " is failing: " + failing->detail);
}

int run_health(const Arguments& arguments) {
  const auto count = count_in(arguments);
  const bool repeats = count || arguments.has("watch");
  // One that prints once must not end as if all were well.
  const auto stop = repeats ? stop_on_signal().get_token() : std::stop_token{};
  const Sampling sampling(arguments);
  if (!repeats && sampling.first().devices.empty()) refuse_if_blind(sampling.first());
  sampling.explain_what_is_missing();
  bool has_failed = false;
  sampling.repeat(repeats ? count : 1, stop, [&](const Snapshot& snapshot) {
    has_failed = std::ranges::any_of(sampling.chosen_physical(snapshot),
                                     [](const Device* device) { return verdict_of(*device) == Health::kFailure; });
    const auto devices = sampling.chosen(snapshot);
    if (sampling.as_json()) return print(compat::health_json(snapshot, devices, repeats));
    for (const Device* device : devices) {
      print(compat::health_text(snapshot, *device, sampling.settings().timezone) + "\n");
    }
  });
  if (has_failed) return kDeviceHasFailed;
  if (!sampling.is_narrowed()) refuse_if_blind(*sampling.feed().snapshot());
  return 0;
}

}  // namespace

Command health_command() {
  using enum Option::Kind;
  return {"health", "Show each device's health and incidents; exit 3 if one has failed",
          "  gauger health\n"
          "  gauger health --device 0 --json\n"
          "  gauger health --watch --interval 10s",
          sample_options({device_option(),
                          {"watch", kSwitch, "", "Repeat until interrupted"},
                          {"interval", kValue, "DURATION", "The time between rounds; by default 1s"},
                          {"count", kValue, "N", "Repeat so many times; the last gives the exit status"}}),
          run_health};
}

}  // namespace gauger::cli
