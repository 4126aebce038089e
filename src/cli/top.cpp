#include "top/top.h"

#include "cli/modes.h"
#include "cli/options.h"
#include "top/terminal.h"

namespace gauger::cli {
namespace {

int run_top(const Arguments& arguments) {
  const auto settings = arguments.load_settings();
  top::require_terminal();
  top::show(open_feed(arguments, settings), settings.interval, settings.timezone);
  return 0;
}

}  // namespace

Command top_command() {
  const Options own{{"interval", Option::Kind::kValue, "DURATION", "The time between readings; by default 1s"}};
  return {"top",
          "Watch devices, holders, processes and incidents live; ? lists the keys",
          "  gauger top\n"
          "  gauger top --connect gpu01:9455 --token-file token\n"
          "  gauger top --simulate demo",
          {own, feed_options()},
          run_top};
}

}  // namespace gauger::cli
