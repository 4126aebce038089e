#include <fmt/format.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/import_reading.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "imports/table.h"
#include "ledger/scraped_store.h"
#include "views/figures.h"
#include "wire/object_writer.h"

namespace gauger::cli {
namespace {

imports::Options options_of(const Arguments& arguments, const settings::Settings& settings) {
  imports::Options options = reading_options_of(arguments, settings);
  if (const auto parameters = parameters_of(arguments); !parameters.empty()) {
    if (!options.source.empty()) throw UsageError("a window says what to ask sacct for; a file is imported whole");
    const auto [from, to] = report::read_window(parameters, options.zone, options.now);
    options.window = {from.value_or(0), to.value_or(kEndOfTime)};
    if (options.window.empty()) throw UsageError("the window is empty");
  }
  return options;
}

std::string columns_as_text(const imports::Summary& summary) {
  std::vector<std::string> uses;
  uses.reserve(summary.columns.size());
  for (const auto& [field, column] : summary.columns) uses.push_back(fmt::format("{}={}", field, printable(column)));
  const std::string text = uses.empty() ? "" : "Columns read: " + join(uses, ", ") + ".\n";
  const auto& rest = summary.columns_left_out;
  return rest.empty() ? text : text + "Columns left out: " + imports::list_columns({rest.begin(), rest.end()}) + ".\n";
}

std::string as_text(const Reading& reading, const std::optional<ledger::ImportOutcome>& outcome,
                    const std::filesystem::path& ledger, const settings::Zone& zone) {
  std::string text = "Read " + count_of(reading.summary.rows, "row");
  if (!reading.window.empty()) {
    text += fmt::format(" with {} device-hours, from {} to {}", views::hours(reading.claimed),
                        zone.format(reading.window.from), zone.format(reading.window.to));
  }
  text += ".\n" + columns_as_text(reading.summary);
  if (!reading.summary.passed_over.empty()) text += "Not billed: " + join(reading.summary.passed_over, ", ") + ".\n";
  if (!outcome) return text + "This was a dry run: the ledger is as it was.\n";
  if (outcome->withdrawn > 0) {
    text +=
        "Taken out: " + count_of(outcome->withdrawn, "run") + " from when this input was read with other options.\n";
  }
  text += fmt::format("Runs in {}: {} new, {} updated, {} known already", printable(ledger.string()), outcome->added,
                      outcome->updated, outcome->unchanged);
  return text + (outcome->outdated > 0 ? fmt::format(", {} known from a newer dump.\n", outcome->outdated) : ".\n");
}

std::string as_json(const Reading& reading, const std::optional<ledger::ImportOutcome>& outcome,
                    const settings::Zone& zone) {
  using wire::Value;
  const auto count = [&](auto member) { return outcome ? Value{(*outcome).*member} : Value{}; };
  const auto time = [&](Seconds edge) { return reading.window.empty() ? Value{} : Value{zone.format(edge)}; };
  const wire::Record columns(reading.summary.columns.begin(), reading.summary.columns.end());
  const auto& left_out = reading.summary.columns_left_out;
  return wire::ObjectWriter()
      .members({{"dry_run", !outcome},
                {"rows", reading.summary.rows},
                {"from", time(reading.window.from)},
                {"to", time(reading.window.to)},
                {"claimed_hours", in_device_hours(reading.claimed)},
                {"added", count(&ledger::ImportOutcome::added)},
                {"updated", count(&ledger::ImportOutcome::updated)},
                {"unchanged", count(&ledger::ImportOutcome::unchanged)},
                {"outdated", count(&ledger::ImportOutcome::outdated)},
                {"doubtful", count(&ledger::ImportOutcome::doubtful)},
                {"withdrawn", count(&ledger::ImportOutcome::withdrawn)}})
      .object("columns", columns)
      .texts("columns_left_out", {left_out.begin(), left_out.end()})
      .texts("passed_over", reading.summary.passed_over)
      .texts("warnings", reading.summary.warnings)
      .finish();
}

int run(const std::string& kind, Reader reader, const Arguments& arguments) {
  const bool wants_json = arguments.format() == "json";
  const auto settings = arguments.load_settings();
  const auto options = options_of(arguments, settings);
  if (options.source.empty()) log_line("asking sacct; to read standard input instead, give - as the file");
  // The ledger is opened last, so that bad input does not even make one.
  Reading reading = read_in_one_date_order(kind, reader, options);
  for (const std::string& warning : reading.summary.warnings) log_line(warning);

  std::filesystem::path file;
  std::optional<ledger::ImportOutcome> outcome;
  bool has_agents_books = false;
  if (!arguments.has("dry-run")) {
    ledger::Ledger books(ledger_to_use(settings), ledger::Ledger::Access::kWrite);
    file = books.database().file();
    outcome = store_import(books, std::move(reading.import));
    has_agents_books = books.booked_until() > 0;
    if (outcome->doubtful > 0) {
      log_line(reading.summary.warnings.emplace_back(
          count_of(outcome->doubtful, "new row") +
          " had a job id and overlapping time that an earlier import already has; both count, so check them with "
          "gauger report --by job,run"));
    }
    for (const std::string& doubt : ledger::doubts_of_history(books.database(), reading.window)) {
      log_line(reading.summary.warnings.emplace_back(doubt));
    }
  }
  print(wants_json ? as_json(reading, outcome, options.zone) : as_text(reading, outcome, file, options.zone));
  if (has_agents_books && !wants_json) print("What an agent recorded of these runs is not counted again.\n");
  return 0;
}

}  // namespace

std::vector<Command> import_commands() {
  using enum Option::Kind;
  const Options both{{"cluster", kValue, "NAME", "For rows that name no cluster"},
                     {"timezone", kValue, "ZONE", "For times without an offset; by default the machine's"},
                     {"columns", kValue, "A,B,...", "The columns of a file that has no header"},
                     {"date-order", kValue, "dmy|mdy|ymd", "How to read a date such as 01/02/2026"},
                     {"dry-run", kSwitch, "", "Read and check, and leave the ledger as it is"}};
  const Options sacct{{"source", kOptionalOperand, "FILE", "A dump, or - for standard input; without it, sacct is run"},
                      {"shards-per-gpu", kValue, "COUNT", "How many of Slurm's shards make a GPU"}};
  const Options csv{{"source", kOperand, "FILE", "A table, or - for standard input"},
                    {"map", kRepeated, "FIELD=COLUMN,...", "Which column holds each field"}};
  return {
      {"import", "Add history to the books",
       "  gauger import sacct --last 90d\n"
       "  gauger import csv jobs.csv --map job=id,user=owner,start=began,end=ended,gpus=cards\n"
       "  gauger import prometheus http://prometheus:9090"},
      {"import sacct",
       "Import Slurm's accounting",
       "  gauger import sacct --last 90d\n"
       "  gauger import sacct january.txt --cluster north --timezone Europe/Oslo",
       {sacct, both, window_options(), format_options("text|json"), file_options()},
       [](const Arguments& arguments) { return run("sacct", imports::read_sacct, arguments); }},
      {.name = "import csv",
       .summary = "Import a table of jobs or tasks",
       .examples = "  gauger import csv jobs.csv --map job=id,user=owner,start=began,end=ended,gpus=cards\n"
                   "  gauger import csv tasks.csv --dry-run",
       .options = {csv, both, format_options("text|json"), file_options()},
       .run = [](const Arguments& arguments) { return run("csv", imports::read_csv, arguments); },
       .glossary =
           "Fields:\n"
           "  start, gpus                   Required. A column that is named like a field needs no --map\n"
           "  end, duration                 One of them is required\n"
           "  user, account, job, model     What reports group and price by, as are node, partition, qos and others"}};
}

}  // namespace gauger::cli
