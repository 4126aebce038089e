#include <fmt/core.h>

#include "imports/csv_map.h"
#include "imports/limits.h"
#include "imports/row_keys.h"
#include "imports/table.h"

namespace gauger::imports {
namespace {

constexpr std::string_view kClearTimes = "write times like 2026-01-31T14:00:00+01:00, or as epoch seconds";
constexpr std::int64_t kMilliPerDevice = 1000;

// As `runtime_ms` or `Duration (hours)`.
bool names_another_unit(std::string_view column) {
  std::string name = to_lower(column);
  std::erase_if(name, [](char c) { return c == ')' || c == ']'; });
  const std::string last_word = name.substr(name.find_last_of("_- ([") + 1);
  const auto units = {"ms", "millis", "milliseconds", "min", "mins", "minutes", "h", "hr", "hrs", "hours", "days"};
  return std::ranges::find(units, last_word) != units.end();
}

class CsvReader final : public RowReader {
 public:
  CsvReader(const Options& options, const Sink& sink, const CsvMap& map, std::string source)
      : options_(options), map_(map), source_(std::move(source)), timeline_(options, sink, numbers_, kClearTimes) {}

  void begin(const Layout& layout) override {
    columns_ = map_.find_in(layout, source_);
    has_joined_files_ = has_joined_files_ || has_claims_;
    const Column duration = columns_.times.duration;
    if (duration && names_another_unit(layout.columns[*duration])) doubtful_duration_ = layout.columns[*duration];
  }

  void take(const Row& row) override {
    Times times = timeline_.read(row, columns_.times);
    if (!times.start) {
      ++never_started_;
      return;
    }
    const auto share = read_share(row);
    if (share.value_or(0) == 0) {
      ++(share ? without_gpus_ : without_count_);
      return;
    }
    if (!times.end || times.end->earlier != times.end->later || times.start->earlier != times.start->later) {
      times.duration = row.read(columns_.times.duration,
                                [&](auto cell) { return numbers_.duration(cell, Numbers::TwoParts::kAmbiguous); });
    }
    Claim claim{.nodes = row.hostlist(columns_.node)};
    claim.devices.push_back({row.name(columns_.model), *share});
    Run& run = claim.run;
    for (const auto& [field, column] : columns_.names) {
      value_of(run, field) = field == Field::kJobName ? row.job_name(column) : row.name(column);
    }
    if (run.owner.cluster.empty()) run.owner.cluster = options_.cluster;
    timeline_.place(row, columns_.times, times, claim);
    run.finished =
        (columns_.times.end ? times.end.has_value() : times.duration.has_value()) && !is_under_way(run.state);

    const std::string id = row.text(columns_.run).empty() ? run.owner.pod_uid : row.name(columns_.run);
    run.key = keys_.key_of(claim, id);
    nameless_running_ += !run.finished && id.empty() && !names_a_job(run) ? 1 : 0;
    has_claims_ = true;
    timeline_.emit(row, times, std::move(claim));
  }

  void finish(Summary& summary) override {
    pass_over(summary, never_started_, "row", "that never started");
    pass_over(summary, without_gpus_, "row", "with no GPUs");
    pass_over(summary, without_count_, "row", "with no count of GPUs");
    timeline_.finish(summary, "row", "import a later dump to bill the rest");
    warn_of(summary, keys_.repeated_ids(), "row",
            "had the run or pod_uid of an earlier row; all were billed, so take out any that are copies");
    warn_of(summary, nameless_running_, "running row",
            "had no job, pod or run, and would be billed again from a later dump; map one of them");
    if (has_joined_files_) {
      summary.warnings.emplace_back(
          "the header is repeated, and rows that are in two parts were billed twice; import dumps that overlap one by "
          "one");
    }
    if (!doubtful_duration_.empty()) {
      summary.warnings.push_back(fmt::format(
          "bare numbers in {} were read as seconds; add their unit, as in 90m or 1.5h", quote(doubtful_duration_)));
    }
  }

  std::string_view how_to_make_input() const override {
    return "save it as CSV, with commas, semicolons, tabs or bars between the cells";
  }

 private:
  std::optional<Share> read_share(const Row& row) {
    const auto gpus = row.read(columns_.gpus, [&](auto cell) { return numbers_.count(cell, kMostDevices); });
    const auto milli = row.read(columns_.milli, [&](auto cell) { return numbers_.count(cell, kMilliPerDevice); });
    if (!gpus) return std::nullopt;
    return std::llround(*gpus * milli.value_or(kMilliPerDevice) * kWhole / kMilliPerDevice);
  }

  const Options& options_;
  const CsvMap& map_;
  std::string source_;
  Numbers numbers_;
  Timeline timeline_;
  CsvColumns columns_;
  RowKeys keys_;
  std::int64_t never_started_ = 0;
  std::int64_t without_gpus_ = 0;
  std::int64_t without_count_ = 0;
  std::int64_t nameless_running_ = 0;
  bool has_claims_ = false;
  bool has_joined_files_ = false;
  std::string doubtful_duration_;
};

}  // namespace

Summary read_csv(const Options& options, const Sink& sink) {
  if (options.source.empty()) throw UsageError("import csv needs a file, or - for standard input");
  const CsvMap map(options.map);
  Dialect dialect{.known = map.column_names()};
  for (const std::string& column : options.columns) dialect.columns.emplace_back(trim(column));
  Input input(options.source);
  CsvReader reader(options, sink, map, input.name());
  return read_table(input, dialect, reader, sink);
}

}  // namespace gauger::imports
