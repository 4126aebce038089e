#include "cli/send.h"

#include <thread>

#include "base/log.h"
#include "cli/modes.h"
#include "notify/notice_sender.h"
#include "notify/report_sender.h"

namespace gauger::cli {
namespace {

constexpr Duration kLongestWaitForSender = std::chrono::minutes{30};
constexpr Duration kSenderPoll{100};
// An import or a merge may be writing.
constexpr Duration kSenderPatience = std::chrono::minutes{1};

settings::Settings settings_to_send(const Arguments& arguments) {
  // The caller has seen one of the options, which may not be `--send` itself.
  wants_sending(arguments);
  for (const std::string mode : {"connect", "child"}) {
    if (arguments.has(mode)) {
      throw UsageError("--send keeps its record in the ledger, which --" + mode +
                       " cannot write to; run it where the ledger is, or name that with --ledger");
    }
  }
  if (arguments.has("format") || arguments.has("json")) {
    throw UsageError("--send gives each destination its own form; leave out --format and --json");
  }
  return arguments.load_settings();
}

report::Request request_to_send(report::Subject subject, const report::Parameters& parameters,
                                const settings::Settings& settings) {
  auto request = report::read_request(subject, parameters, settings.timezone, to_seconds(system_clock().now()));
  request.query.prices = settings.prices;
  request.rules = settings.findings;
  return request;
}

// Runs take turns, so that each sees what the one before has sent. A run that is killed gives up its turn.
auto await_senders_turn(ledger::Ledger& books) {
  const Duration deadline = system_clock().uptime() + kLongestWaitForSender;
  auto turn = books.database().try_role("sender");
  if (!turn) log_line("another run is sending from this ledger; waiting for it to end");
  for (; !turn; turn = books.database().try_role("sender")) {
    if (system_clock().uptime() > deadline) {
      throw Error("the other run has not ended in " + format_duration(kLongestWaitForSender) +
                  "; stop it, or try later");
    }
    std::this_thread::sleep_for(kSenderPoll);
  }
  return turn;
}

int send_from_ledger(const auto& sender, const report::Request& request, const Arguments& arguments,
                     const settings::Settings& settings) {
  using enum ledger::Ledger::Access;
  const auto file = ledger_beyond_doubt(settings);
  if (settings.ledger.empty() && modes::agent_to_ask(arguments.flags(), settings)) {
    log_line("an agent runs here, but --send reads " + file.string() + " itself; --ledger names another");
  }
  notify::Orders orders{.again = arguments.has("again")};
  // To read first, as a writer would make a ledger where there is none.
  std::optional<ledger::Ledger> books(std::in_place, file, kRead);
  if (arguments.has("dry-run")) {
    orders.show = print;
    return sender.send(*books, request, orders) ? 0 : 1;
  }
  books.emplace(file, kWrite);
  books->database().set_patience(kSenderPatience);
  const auto turn = await_senders_turn(*books);
  return sender.send(*books, request, orders) ? 0 : 1;
}

}  // namespace

Options send_options() {
  using enum Option::Kind;
  return {{"send", kSwitch, "", "Deliver it as the settings say, to those who have not had it"},
          {"dry-run", kSwitch, "", "With --send: print what would be sent, and record nothing"},
          {"again", kSwitch, "", "With --send: also to those who have had it"}};
}

bool wants_sending(const Arguments& arguments) {
  if (arguments.has("send")) return true;
  for (const Option& option : send_options()) {
    if (arguments.has(option.name)) throw UsageError("--" + option.name + " goes with --send");
  }
  return false;
}

int send_report(const report::Parameters& parameters, const Arguments& arguments) {
  const auto settings = settings_to_send(arguments);
  report::Parameters of_summary = parameters;
  if (!report::only_value(parameters, "summary")) of_summary.emplace_back("summary", "true");
  const auto request = request_to_send(report::Subject::kReport, of_summary, settings);
  return send_from_ledger(notify::ReportSender(settings), request, arguments, settings);
}

int send_notices(const report::Parameters& parameters, const Arguments& arguments) {
  const auto settings = settings_to_send(arguments);
  const auto request = request_to_send(report::Subject::kFindings, parameters, settings);
  return send_from_ledger(notify::NoticeSender(settings, arguments.has("dry-run")), request, arguments, settings);
}

}  // namespace gauger::cli
