#include "cli/sampling.h"
#include "compat/sample_json.h"
#include "compat/sample_text.h"

namespace gauger::cli {
namespace {

int run_info(const Arguments& arguments) {
  const Sampling sampling(arguments);
  sampling.explain_what_is_missing();
  const Snapshot& snapshot = sampling.first();
  const auto devices = sampling.chosen(snapshot);
  if (sampling.as_json()) {
    print(compat::info_json(snapshot, compat::with_slices(snapshot, devices)));
  } else {
    for (const Device* device : devices) print(compat::info_text(snapshot, *device));
  }
  return 0;
}

}  // namespace

Command info_command() {
  return {"info", "Show each device's names, sizes and links",
          "  gauger info\n"
          "  gauger info --device 0 --json\n"
          "  gauger info --simulate demo",
          sample_options({device_option()}), run_info};
}

}  // namespace gauger::cli
