#include "cli/sampling.h"
#include "compat/sample_json.h"
#include "compat/sample_text.h"

namespace gauger::cli {
namespace {

int run_topology(const Arguments& arguments) {
  const Sampling sampling(arguments);
  sampling.explain_what_is_missing();
  const Snapshot& snapshot = sampling.first();
  const auto devices = sampling.chosen_physical(snapshot);
  print(sampling.as_json() ? compat::topology_json(snapshot, devices) : compat::topology_text(snapshot, devices));
  return 0;
}

}  // namespace

Command topology_command() {
  return {"topology", "Show how the devices are linked, and their nearest CPUs",
          "  gauger topology\n"
          "  gauger topology --device 0,1 --json",
          sample_options({device_option()}), run_topology};
}

}  // namespace gauger::cli
