#include "cli/sampling.h"
#include "compat/sample_json.h"
#include "compat/sample_text.h"

namespace gauger::cli {
namespace {

int run_status(const Arguments& arguments) {
  const Sampling sampling(arguments, Sampling::Pace::kAsSet);
  print(sampling.as_json() ? compat::engine_json(sampling.first()) : compat::engine_text(sampling.first()));
  return 0;
}

}  // namespace

Command status_command() {
  return {"status", "Show the memory and CPU that gauger's engine takes",
          "  gauger status\n"
          "  gauger status --connect gpu01:9455 --token-file token --json",
          sample_options({}), run_status};
}

}  // namespace gauger::cli
