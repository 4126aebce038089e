#include "cli/modes.h"

#include <sys/stat.h>
#include <unistd.h>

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

// The flag that chooses the books of a hub on this machine. Empty if there are none, or if a ledger is named.
std::string flag_for_hub(const settings::Settings& settings) {
  if (!settings.ledger.empty()) return "";
  std::error_code unreadable;
  if (std::filesystem::exists(hub_ledger(settings), unreadable)) return "--ledger " + hub_ledger(settings).string();
  // Where gauger-hub.service keeps them. Only root and its user can look there.
  return std::filesystem::exists("/var/lib/gauger-hub/hub.db", unreadable) ? "--config /etc/gauger/hub.yaml" : "";
}

void tell_of_hub(const std::string& books_in_use, const settings::Settings& settings) {
  const std::string flag = flag_for_hub(settings);
  if (!flag.empty()) log_line("this is about " + books_in_use + "; for the hub's books, add " + flag);
}

// Of an agent that was found, and not asked for. Another user's does not keep its books where our imports go.
void tell_of_other_books(std::string_view address, const settings::Settings& settings) {
  tell_of_hub("this node's agent", settings);
  const std::string socket(address.substr(address.find(':') + 1));
  const auto ours = ledger_file(settings);
  struct stat file{};
  std::error_code unreadable;
  if (::stat(socket.c_str(), &file) == 0 && file.st_uid != ::geteuid() && std::filesystem::exists(ours, unreadable)) {
    log_line("this node's agent answers from its own books; for yours, in " + ours.string() + ", add --embedded");
  }
}

}  // namespace

std::filesystem::path hub_ledger(const settings::Settings& settings) {
  return settings.ledger.empty() ? default_places().ledger(false).replace_filename("hub.db") : settings.ledger;
}

std::filesystem::path ledger_to_use(const settings::Settings& settings) {
  auto file = ledger_file(settings);
  tell_of_hub(file.string(), settings);
  return file;
}

std::filesystem::path ledger_beyond_doubt(const settings::Settings& settings) {
  const std::string flag = flag_for_hub(settings);
  if (flag.empty()) return ledger_file(settings);
  throw UsageError("a hub keeps books on this machine, so say which are meant: " + flag +
                   " for the cluster's, or else --ledger " + ledger_file(settings).string() +
                   ", which can also be the setting `ledger`");
}

void print_from_books(report::Subject subject, report::Parameters parameters, const Arguments& arguments) {
  const auto settings = arguments.load_settings();
  auto request = report::read_request(subject, parameters, settings.timezone, to_seconds(system_clock().now()));
  if (const auto agent = modes::agent_to_ask(arguments.flags(), settings)) {
    if (arguments.has("config") && !arguments.has("child") && !settings.prices.prices.empty()) {
      log_line(agent->address() + " answers, with its own prices; --embedded would use yours");
    }
    if (!arguments.has("connect") && !arguments.has("child")) tell_of_other_books(agent->address(), settings);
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
