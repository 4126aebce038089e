#include "cli/modes.h"
#include "cli/options.h"
#include "views/snapshot_text.h"
#include "wire/snapshot_json.h"

namespace gauger::cli {
namespace {

int run_ps(const Arguments& arguments) {
  const bool as_json = arguments.format() == "json";
  const auto settings = arguments.load_settings();
  const auto snapshot = open_feed(arguments, settings)->snapshot();
  print(as_json ? wire::snapshot_json(*snapshot) : views::snapshot_text(*snapshot, settings.timezone));
  return 0;
}

}  // namespace

Command ps_command() {
  return {"ps",
          "Show who holds and uses each device now",
          "  gauger ps\n"
          "  gauger ps --connect gpu01:9455 --token-file token --json\n"
          "  gauger ps --simulate demo",
          {format_options("text|json"), feed_options()},
          run_ps};
}

}  // namespace gauger::cli
