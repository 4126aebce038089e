#include "base/log.h"
#include "base/temporary_folder.h"
#include "base/text.h"
#include "cli/import_reading.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "replay/books.h"
#include "replay/output.h"

namespace gauger::cli {
namespace {

// docs/limits.md states these.
constexpr std::size_t kMostLargerFleets = 3;
constexpr std::int64_t kMostAddedGpus = 1'000'000;
constexpr Seconds kLongestReplayRule = 30 * kDay;

constexpr std::string_view kFleetCure = "give --fleet, such as 100x8 for 100 nodes of 8 GPUs, or --fleet-file";

std::int64_t gpus_in_flag(const std::string& flag, const std::string& text, std::int64_t most) {
  const std::int64_t gpus = parse_number<std::int64_t>(text).value_or(0);
  if (gpus >= 1 && gpus <= most) return gpus;
  throw UsageError("--" + flag + " takes from 1 to " + count_of(most, "GPU") + ", not " + quote(text));
}

Seconds seconds_in_flag(const Arguments& arguments, const std::string& flag, Seconds least, Seconds usual) {
  if (!arguments.has(flag)) return usual;
  const Duration length = naming_flag(flag, [&] { return parse_duration(arguments.value(flag)); });
  const Seconds seconds = std::chrono::floor<std::chrono::seconds>(length).count();
  if (length == std::chrono::seconds{seconds} && seconds >= least && seconds <= kLongestReplayRule) return seconds;
  throw UsageError("--" + flag + " takes whole seconds from " + format_duration(std::chrono::seconds{least}) +
                   " to 30d, not " + quote(arguments.value(flag)));
}

// `gpus_per_pod` is 0 if it is left to the fleet.
replay::Rules replay_rules_of(const Arguments& arguments) {
  replay::Rules rules{.gpus_per_pod = 0};
  for (const std::string& text : arguments.values("gpus-per-pod")) {
    rules.gpus_per_pod = static_cast<int>(gpus_in_flag("gpus-per-pod", text, replay::kMostGpusPerNode));
  }
  rules.pod_gap = seconds_in_flag(arguments, "pod-gap", 0, rules.pod_gap);
  rules.deadlock_timeout = seconds_in_flag(arguments, "deadlock-timeout", kMinute, rules.deadlock_timeout);
  if (arguments.value("reserve-after") == "never") {
    rules.reserve_after.reset();
  } else {
    rules.reserve_after = seconds_in_flag(arguments, "reserve-after", 0, rules.reserve_after.value_or(0));
  }
  return rules;
}

std::vector<std::int64_t> added_gpus_of(const Arguments& arguments) {
  std::set<std::int64_t> added;
  for (const std::string& text : arguments.values("add-gpus")) {
    added.insert(gpus_in_flag("add-gpus", text, kMostAddedGpus));
  }
  if (added.size() > kMostLargerFleets) {
    throw UsageError("--add-gpus can be given " + count_of(kMostLargerFleets, "time") + " at most");
  }
  return {added.begin(), added.end()};
}

replay::Nodes given_nodes(const Arguments& arguments) {
  replay::Nodes nodes;
  for (const std::string& text : arguments.values("fleet")) {
    naming_flag("fleet", [&] { replay::add_nodes(nodes, text); });
  }
  for (const std::string& file : arguments.values("fleet-file")) replay::add_nodes_of_file(nodes, file);
  return nodes;
}

// By way of a ledger of its own, so that it counts exactly as if it had been imported.
replay::Workload workload_of_trace(const Arguments& arguments, const settings::Settings& settings,
                                   const ledger::Query& query) {
  if (arguments.has("ledger")) throw UsageError("give a trace or --ledger, not both");
  const bool is_dump = arguments.has("sacct");
  Reading reading = read_in_one_date_order(is_dump ? "sacct" : "csv", is_dump ? imports::read_sacct : imports::read_csv,
                                           reading_options_of(arguments, settings));
  for (const std::string& warning : reading.summary.warnings) log_line(warning);
  std::vector<std::string>& passed_over = reading.summary.passed_over;
  if (reading.instant_runs > 0) passed_over.push_back(count_of(reading.instant_runs, "row") + " that took no time");

  const TemporaryFolder folder;
  ledger::Ledger books(folder.path() / "trace.db", ledger::Ledger::Access::kWrite);
  store_import(books, std::move(reading.import));
  const ledger::Transaction moment(books.database(), ledger::Ledger::Access::kRead);
  replay::Workload workload = replay::workload_of(books, query);
  std::ranges::move(passed_over, std::back_inserter(workload.passed_over));
  return workload;
}

// Gives `nodes` the ledger's own if it is empty.
replay::Workload workload_of_ledger(const Arguments& arguments, const settings::Settings& settings,
                                    const ledger::Query& query, replay::Nodes& nodes) {
  for (const std::string flag : {"sacct", "map", "columns", "date-order", "shards-per-gpu"}) {
    if (arguments.has(flag)) throw UsageError("--" + flag + " says how to read a trace; name its file");
  }
  ledger::Ledger books(ledger_to_use(settings), ledger::Ledger::Access::kRead);
  const ledger::Transaction moment(books.database(), ledger::Ledger::Access::kRead);
  if (nodes.empty()) nodes = replay::nodes_of(books, query);
  return replay::workload_of(books, query);
}

int run_replay(const Arguments& arguments) {
  const std::string format = arguments.format({"text", "json", "html"});
  const auto settings = arguments.load_settings();
  const auto parameters = parameters_of(arguments, {"where"});
  ledger::Query query =
      report::read_request(report::Subject::kReport, parameters, settings.timezone, to_seconds(system_clock().now()))
          .query;
  query.prices = settings.prices;
  replay::Rules rules = replay_rules_of(arguments);
  const auto added_gpus = added_gpus_of(arguments);
  replay::Nodes nodes = given_nodes(arguments);

  const bool is_trace = arguments.has("source");
  if (is_trace && nodes.empty()) throw UsageError("a trace names no fleet; " + std::string(kFleetCure));
  replay::Workload workload =
      is_trace ? workload_of_trace(arguments, settings, query) : workload_of_ledger(arguments, settings, query, nodes);
  if (workload.jobs.empty()) {
    throw Error(std::string("there is nothing to replay: no run held a device") +
                (parameters.empty() ? "" : " in that window and with those conditions") +
                (workload.passed_over.empty() ? "" : "; there are only " + join(workload.passed_over, ", ")));
  }
  if (nodes.empty()) throw UsageError("the ledger knows no nodes of that time; " + std::string(kFleetCure));
  for (const std::int64_t added : added_gpus) {
    naming_flag("add-gpus " + std::to_string(added), [&] { replay::with_more_gpus(nodes, added); });
  }
  if (rules.gpus_per_pod == 0) rules.gpus_per_pod = replay::usual_size(nodes);

  const auto comparison = [&] {
    ProgressLine progress;
    return replay::compare(std::move(workload), nodes, added_gpus, rules,
                           [&](double part) { progress.show("replaying", part); });
  }();
  const auto write = format == "json" ? replay::as_json : format == "html" ? replay::as_html : replay::as_text;
  print(write(comparison, query.zone));
  return 0;
}

}  // namespace

Command replay_command() {
  using enum Option::Kind;
  const Options fleet{{"fleet", kRepeated, "NODESxGPUS", "Such as 100x8; by default the ledger's own nodes"},
                      {"fleet-file", kValue, "FILE", "A table with a row for each node, and a column gpus"},
                      {"add-gpus", kRepeated, "COUNT", "Replay on a fleet with so many more, too"}};
  const Options rules{{"gpus-per-pod", kValue, "COUNT", "Larger runs are cut into such pods; by default a node's"},
                      {"pod-gap", kValue, "DURATION", "Between a job's pods in the queue; by default 1s"},
                      {"deadlock-timeout", kValue, "DURATION", "Until a deadlock is broken; by default 10m"},
                      {"reserve-after", kValue, "DURATION", "Until room is kept for a gang, or never; by default 10m"}};
  const Options trace{{"source", kOptionalOperand, "FILE", "A trace, or - for standard input; by default the ledger"},
                      {"sacct", kSwitch, "", "The trace is a dump of sacct, and not a table"},
                      {"map", kRepeated, "FIELD=COLUMN,...", "Which of a table's columns holds each field"},
                      {"columns", kValue, "A,B,...", "The columns of a trace that has no header"},
                      {"date-order", kValue, "dmy|mdy|ymd", "How to read a date such as 01/02/2026"},
                      {"shards-per-gpu", kValue, "COUNT", "How many of Slurm's shards make a GPU"},
                      {"timezone", kValue, "ZONE", "For times without an offset; by default the machine's"},
                      where_option()};
  return {"replay",
          "Run past jobs again, pod by pod and as gangs, and compare",
          "  gauger replay --last 30d --add-gpus 64\n"
          "  gauger replay jobs.csv --map start=began,gpus=cards --fleet 100x8\n"
          "  gauger replay january.txt --sacct --fleet 12x8 --fleet 4x4 --format html > replay.html",
          {fleet, rules, trace, window_options(), format_options("text|json|html"), file_options()},
          run_replay};
}

}  // namespace gauger::cli
