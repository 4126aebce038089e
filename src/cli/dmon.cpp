#include "cli/sampling.h"
#include "compat/sample_json.h"
#include "compat/sample_text.h"

namespace gauger::cli {
namespace {

int run_dmon(const Arguments& arguments) {
  const auto count = count_in(arguments);
  const auto stop = stop_on_signal().get_token();
  const Sampling sampling(arguments);
  sampling.explain_what_is_missing();
  // A script that reads the text expects nine integers in a row.
  const bool shows_slices = sampling.as_json() || arguments.has("slices");
  if (!sampling.as_json()) print(compat::kDmonHeader);
  sampling.repeat(count, stop, [&](const Snapshot& snapshot) {
    auto devices = sampling.chosen(snapshot);
    if (shows_slices) devices = compat::with_slices(snapshot, devices);
    print(sampling.as_json() ? compat::dmon_json(snapshot, devices) : compat::dmon_rows(snapshot, devices));
  });
  return 0;
}

}  // namespace

Command dmon_command() {
  using enum Option::Kind;
  return {"dmon", "Print each device's power, heat, use and clocks every second",
          "  gauger dmon\n"
          "  gauger dmon --device 0,1 --interval 5s --count 12\n"
          "  gauger dmon --json",
          sample_options({device_option(),
                          {"slices", kSwitch, "", "Add a row for each MIG or vNPU slice"},
                          {"interval", kValue, "DURATION", "The time between rounds; by default 1s"},
                          {"count", kValue, "N", "End after so many rounds"}}),
          run_dmon};
}

}  // namespace gauger::cli
