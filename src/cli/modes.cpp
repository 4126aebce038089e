#include "cli/modes.h"

#include "base/log.h"
#include "report/answer.h"

namespace gauger::cli {
namespace {

// An agent can use our zone unless it has no name, as when TZ holds the rules themselves.
bool can_be_named(const settings::Zone& zone) {
  try {
    return !settings::Zone(zone.name()).name().empty();
  } catch (const UsageError&) {
    return false;
  }
}

bool may_mean_hub(const settings::Settings& settings) {
  std::error_code unreadable;
  return settings.ledger.empty() && std::filesystem::exists(hub_ledger(settings), unreadable);
}

}  // namespace

std::filesystem::path hub_ledger(const settings::Settings& settings) {
  return settings.ledger.empty() ? default_places().ledger(false).replace_filename("hub.db") : settings.ledger;
}

std::filesystem::path ledger_to_use(const settings::Settings& settings) {
  auto file = ledger_file(settings);
  if (may_mean_hub(settings)) {
    log_line("this is about " + file.string() + "; for the hub's books, add --ledger " + hub_ledger(settings).string());
  }
  return file;
}

std::filesystem::path ledger_beyond_doubt(const settings::Settings& settings) {
  if (!may_mean_hub(settings)) return ledger_file(settings);
  throw UsageError("a hub keeps books on this machine, so say which are meant with --ledger or the setting `ledger`: " +
                   hub_ledger(settings).string() + " for the cluster's, or " + ledger_file(settings).string());
}

void print_from_books(report::Subject subject, report::Parameters parameters, const Arguments& arguments) {
  const auto settings = arguments.load_settings();
  auto request = report::read_request(subject, parameters, settings.timezone, to_seconds(system_clock().now()));
  if (const auto agent = modes::agent_to_ask(arguments.flags(), settings)) {
    if (arguments.has("config") && !arguments.has("child") && !settings.prices.prices.empty()) {
      log_line(agent->address() + " answers, with its own prices; --embedded would use yours");
    }
    if (can_be_named(settings.timezone)) parameters.emplace_back("timezone", settings.timezone.name());
    print(agent->read_books(report::route_of(subject), parameters));
    return;
  }
  request.query.prices = settings.prices;
  request.rules = settings.findings;
  ledger::Ledger books(ledger_to_use(settings), ledger::Ledger::Access::kRead);
  print(report::answer(books, request));
}

}  // namespace gauger::cli
