#include "capi/open_feed.h"

#include "base/error.h"
#include "base/log.h"
#include "modes/modes.h"

// The linker takes this in place of base's, as a library must not print.
void gauger::log_line(std::string_view /*message*/) {}

namespace gauger::capi {

std::unique_ptr<engine::Feed> open_feed(const Opening& opening) {
  settings::Flags flags;
  if (opening.mode == Mode::kEmbedded) flags["embedded"] = {};
  if (opening.mode == Mode::kChild) flags["child"] = {};
  if (opening.interval) flags["interval"] = {std::to_string(opening.interval->count()) + "ms"};
  for (const auto& [name, value] : {std::pair{"connect", opening.address},
                                    {"token-file", opening.token_file},
                                    {"tls-authority-file", opening.authority_file},
                                    {"config", opening.settings_file},
                                    {"simulate", opening.scenario}}) {
    if (!value.empty()) flags[name] = {value};
  }
  auto settings = settings::load(flags, settings::current_environment());
  if (opening.mode != Mode::kStandalone) return modes::open_feed(flags, settings);

  settings.ledger_is_chosen = false;
  auto agent = modes::agent_to_ask(flags, settings);
  if (!agent) throw Error("no local agent answers; start `gauger agent`, or give an address");
  return agent;
}

}  // namespace gauger::capi
