#include <fmt/core.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "imports/prometheus.h"
#include "ledger/scraped_import.h"
#include "ledger/scraped_store.h"
#include "views/figures.h"
#include "wire/object_writer.h"

namespace gauger::cli {
namespace {

namespace prometheus = imports::prometheus;

// Longer than the two minutes after which Prometheus itself gives a query up.
constexpr Duration kPatienceWithPrometheus = std::chrono::seconds{150};

struct HistoryImport {
  Interval window;
  prometheus::Reading reading;
  std::string ledger;
  // Nothing after a dry run.
  std::optional<ledger::HistoryOutcome> outcome;
};

// By default it begins with the month before its last, so that it has a whole month to report on.
Interval history_window(const Arguments& arguments, const settings::Zone& zone, Seconds now) {
  const auto [from, to] = report::read_window(parameters_of(arguments), zone, now);
  const Seconds end = std::min(to.value_or(now), now);
  const Interval window{from.value_or(std::max<Seconds>(0, zone.start_of(cctz::civil_month(zone.local(end)) - 1))),
                        end};
  if (window.empty()) throw UsageError("the window is empty, or has not begun");
  if (!from) {
    log_line("reading from " + zone.format(window.from) + " to " + zone.format(window.to) +
             "; --from, --last or --month chooses another window");
  }
  return window;
}

prometheus::Request history_request(const Arguments& arguments, const settings::Settings& settings, Seconds now) {
  // Only the flags count: the token and the authority in the settings are the agent's.
  prometheus::Request request{
      .server = {.address = arguments.value("url"),
                 .token = arguments.has("token-file") ? settings::read_token(arguments.value("token-file")) : "",
                 .authority_file = arguments.value("tls-authority-file"),
                 .timeout = kPatienceWithPrometheus},
      .dialects = arguments.items("dialect"),
      .selector = arguments.value("selector"),
      .naming = {arguments.value("cluster"), settings.cluster, valid_utf8(arguments.value("model"))}};
  if (arguments.has("max-gap")) {
    const Duration gap = naming_flag("max-gap", [&] { return parse_duration(arguments.value("max-gap")); });
    request.max_gap = std::chrono::ceil<std::chrono::seconds>(gap).count();
    if (request.max_gap < 1 || request.max_gap > kHour) throw UsageError("--max-gap must be from 1s to 1h");
  }
  for (const std::string& item : arguments.items("node-map")) {
    const auto names = split(item, '=');
    if (names.size() != 2 || names.front().empty() || names.back().empty()) {
      throw UsageError("--node-map wants ADDRESS=NAME, not " + quote(item));
    }
    request.naming.nodes[std::string(names.front())] = valid_utf8(names.back());
  }
  request.window = history_window(arguments, settings.timezone, now);
  return request;
}

prometheus::Reading read_history(const prometheus::Request& request) {
  ProgressLine progress;
  auto reading = prometheus::read(
      request, [&](std::int64_t samples, double done) { progress.show("read " + count_of(samples, "sample"), done); });
  for (const auto& [address, name] : request.naming.nodes) {
    if (std::ranges::count(reading.history.devices, name, &ScrapedDevice::node) > 0) continue;
    reading.coverage.warnings.push_back("--node-map names " + quote(address) + ", which no series has as its node");
  }
  return reading;
}

void store_history(HistoryImport& import, const settings::Settings& settings, Seconds now) {
  ledger::Ledger books(ledger_to_use(settings), ledger::Ledger::Access::kWrite);
  import.ledger = books.database().file().string();
  ProgressLine progress;
  bool has_begun = false;
  try {
    import.outcome = ledger::import_history(books, import.reading.history, now, [&](double done) {
      has_begun = true;
      progress.show("storing", done);
    });
  } catch (const Error& failure) {
    if (!has_begun) throw;
    throw Error(std::string(failure.what()) + "; some devices are stored, and the same import again adds the rest");
  }
  auto& coverage = import.reading.coverage;
  for (const std::string& doubt : ledger::doubts_of_history(books.database(), coverage.found)) {
    log_line(coverage.warnings.emplace_back(doubt));
  }
}

std::string history_as_text(const HistoryImport& import, const settings::Zone& zone) {
  using views::hours;
  const auto& coverage = import.reading.coverage;
  std::string text = fmt::format(
      "Read {} in {} series of {}, from {} to {}.\n"
      "Covered: {} device-hours of {}, and {} more are in gaps.\n"
      "Held: {} device-hours by {}, {} of them without a reading; {} more are in gaps, and not billed.\n",
      count_of(coverage.samples, "sample"), coverage.series, join(coverage.dialects, " and "),
      zone.format(coverage.found.from), zone.format(coverage.found.to), hours(coverage.hours.covered),
      count_of(std::ssize(import.reading.history.devices), "device"), hours(coverage.hours.in_gaps),
      hours(coverage.hours.held), count_of(coverage.runs, "run"), hours(coverage.hours.held_without_reading),
      hours(coverage.hours.held_in_gaps));
  if (!coverage.passed_over.empty()) text += "Passed over: " + join(coverage.passed_over, "; ") + ".\n";
  if (!import.outcome) return text + "This was a dry run: the ledger is as it was.\n";
  const auto& [stored, replaced, left_to_agents] = *import.outcome;
  text += fmt::format("Stored in {}: {} device-hours", printable(import.ledger), hours(stored));
  if (replaced > 0) text += fmt::format(", in place of {} from an earlier import", hours(replaced));
  if (left_to_agents > 0) text += fmt::format("; agents have booked the time of the other {}", hours(left_to_agents));
  return text + ".\n";
}

std::string history_as_json(const HistoryImport& import, const settings::Zone& zone) {
  using ledger::HistoryOutcome;
  const auto& coverage = import.reading.coverage;
  const auto outcome = [&](DeviceTime HistoryOutcome::* member) {
    return import.outcome ? wire::Value{in_device_hours((*import.outcome).*member)} : wire::Value{};
  };
  return wire::ObjectWriter()
      .members({{"dry_run", !import.outcome},
                {"asked_from", zone.format(import.window.from)},
                {"asked_to", zone.format(import.window.to)},
                {"from", zone.format(coverage.found.from)},
                {"to", zone.format(coverage.found.to)},
                {"queries", coverage.queries},
                {"series", coverage.series},
                {"samples", coverage.samples},
                {"devices", std::int64_t{std::ssize(import.reading.history.devices)}},
                {"runs", coverage.runs},
                {"covered_hours", in_device_hours(coverage.hours.covered)},
                {"gap_hours", in_device_hours(coverage.hours.in_gaps)},
                {"held_hours", in_device_hours(coverage.hours.held)},
                {"held_unmeasured_hours", in_device_hours(coverage.hours.held_without_reading)},
                {"held_gap_hours", in_device_hours(coverage.hours.held_in_gaps)},
                {"stored_hours", outcome(&HistoryOutcome::stored)},
                {"replaced_hours", outcome(&HistoryOutcome::replaced)},
                {"left_to_agents_hours", outcome(&HistoryOutcome::left_to_agents)}})
      .texts("dialects", coverage.dialects)
      .texts("passed_over", coverage.passed_over)
      .texts("warnings", coverage.warnings)
      .finish();
}

int run_import_prometheus(const Arguments& arguments) {
  const bool wants_json = arguments.format() == "json";
  const auto settings = arguments.load_settings();
  const Seconds now = to_seconds(system_clock().now());
  const auto request = history_request(arguments, settings, now);
  // The ledger is opened last, so that a server which fails half way changes nothing.
  HistoryImport import{request.window, read_history(request)};
  for (const std::string& warning : import.reading.coverage.warnings) log_line(warning);
  if (!arguments.has("dry-run")) store_history(import, settings, now);
  print(wants_json ? history_as_json(import, settings.timezone) : history_as_text(import, settings.timezone));
  return 0;
}

}  // namespace

Command import_prometheus_command() {
  using enum Option::Kind;
  const Options own{
      {"url", kOperand, "URL", "The server, with any prefix of its paths"},
      {"dialect", kRepeated, "openpai|dcgm|hami", "Whose series to read; by default those that are there"},
      {"selector", kValue, "MATCHERS", "Read only series with these labels, as in 'cluster=\"north\"'"},
      {"max-gap", kValue, "DURATION", "The longest time between two samples that is billed; by default 5m"},
      {"cluster", kValue, "NAME", "The runs' cluster; by default the series' label"},
      {"model", kValue, "NAME", "For devices whose series name no model, so that a price applies"},
      {"node-map", kRepeated, "ADDRESS=NAME,...", "What agents call the nodes that the series call otherwise"},
      {"token-file", kValue, "FILE", "Holds the server's bearer token"},
      {"tls-authority-file", kValue, "FILE", "Trust this certificate for https"},
      {"timezone", kValue, "ZONE", "For the window; by default the machine's"},
      {"dry-run", kSwitch, "", "Read and check, and leave the ledger as it is"}};
  return {"import prometheus",
          "Import the history of OpenPAI, dcgm-exporter or HAMi",
          "  gauger import prometheus http://prometheus:9090\n"
          "  gauger import prometheus https://monitor/prometheus --month 2026-01 --selector 'cluster=\"north\"'",
          {own, window_options(), format_options("text|json"), file_options()},
          run_import_prometheus};
}

}  // namespace gauger::cli
