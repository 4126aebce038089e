#include <fmt/core.h>

#include "imports/csv_map.h"
#include "imports/limits.h"
#include "imports/row_keys.h"
#include "imports/table.h"
#include "imports/tres.h"

namespace gauger::imports {
namespace {

constexpr std::string_view kClearTimes = "write times like 2026-01-31T14:00:00+01:00, or as epoch seconds";
constexpr std::int64_t kMilliPerDevice = 1000;

bool is_waiting(std::string_view state) {
  const std::string word = to_lower(state);
  return word == "pending" || word == "waiting" || word == "queued";
}

class CsvReader final : public RowReader {
 public:
  CsvReader(const Options& options, const Sink& sink, const CsvMap& map, std::string source)
      : options_(options), map_(map), source_(std::move(source)), timeline_(options, sink, numbers_, kClearTimes) {}

  ColumnUses begin(const Layout& layout) override {
    columns_ = map_.find_in(layout, source_);
    has_joined_files_ = has_joined_files_ || has_claims_;
    has_semicolons_ = layout.separator == ";";
    return columns_.uses;
  }

  void take(const Row& row) override {
    Times times = timeline_.read(row, columns_.times);
    if (!times.start) {
      ++(has_lost_start(row.text(columns_.times.start), row.text(columns_.state)) ? without_start_ : never_started_);
      return;
    }
    const auto share = read_share(row);
    if (share.value_or(0) == 0) {
      ++(share ? without_gpus_ : without_count_);
      return;
    }
    if (!times.end || times.end->earlier != times.end->later || times.start->earlier != times.start->later) {
      times.duration = read_duration(row);
    }
    Claim claim{.nodes = row.hostlist(columns_.node)};
    claim.devices.push_back({row.name(columns_.model), *share});
    // A fraction is a share of the GPU already.
    if (columns_.model && *share % kWhole == 0) scale_if_mig(claim.devices.front());
    Run& run = claim.run;
    for (const auto& [field, column] : columns_.names) {
      value_of(run, field) = field == Field::kJobName ? row.job_name(column) : row.name(column);
    }
    if (run.owner.cluster.empty()) run.owner.cluster = options_.cluster;
    const bool is_running = run.state.empty() ? columns_.times.end.has_value() : is_under_way(run.state);
    if (!times.end && !times.duration && !is_running) {
      ++without_end_;
      return;
    }
    timeline_.place(row, columns_.times, times, claim);
    run.finished =
        (columns_.times.end ? times.end.has_value() : times.duration.has_value()) && !is_under_way(run.state);

    const std::string id = row.text(columns_.run).empty() ? run.owner.pod_uid : row.name(columns_.run);
    run.key = keys_.key_of(claim, id);
    waiting_ += is_waiting(run.state) ? 1 : 0;
    has_claims_ = true;
    timeline_.emit(row, times, std::move(claim));
  }

  void finish(Summary& summary) override {
    if (grouping_doubt_ && !numbers_.maybe_grouped().empty()) throw Error(*grouping_doubt_);
    pass_over(summary, never_started_, "row", "that never started");
    pass_over(summary, without_start_, "row", "with no start");
    pass_over(summary, without_gpus_, "row", "with no GPUs");
    pass_over(summary, without_count_, "row", "with no count of GPUs");
    pass_over(summary, without_end_, "row", "with no end");
    warn_of(summary, without_start_, "row", "may have run but had no start, and went unbilled; fill it in");
    warn_of(summary, brief_durations_ * 2 > bare_durations_ ? brief_durations_ : 0, "row",
            "lasted under a minute, as a bare number is read as seconds; for another unit, put it in the column's "
            "name, as in duration_hours");
    warn_of(summary, without_end_, "row",
            "had neither an end nor a duration, and went unbilled; fill one in, or give the state Running");
    timeline_.finish(summary, "row", "import a later dump to bill the rest");
    // A pod that is bound to a node holds its GPUs, though it is still Pending.
    warn_of(summary, waiting_, "waiting row",
            "had a start, and so counted; leave the start empty where no GPU was held");
    warn_of(summary, keys_.repeated_ids(), "row",
            "had the run or pod_uid of an earlier row; all were billed, so take out any that are copies");
    if (has_joined_files_) {
      summary.warnings.emplace_back(
          "the header is repeated, and rows that are in two parts were billed twice; import dumps that overlap one by "
          "one");
    }
  }

  std::string_view how_to_make_input() const override {
    return "save it as CSV, with commas, semicolons, tabs or bars between the cells";
  }

 private:
  // Where semicolons part the cells, a point often marks thousands. A later number may still show that it does not.
  template <class Parse>
  std::invoke_result_t<Parse, std::string_view> read_number(const Row& row, Column column, Parse parse) {
    const auto number = row.read(column, parse);
    if (has_semicolons_ && !grouping_doubt_ && !numbers_.maybe_grouped().empty()) {
      grouping_doubt_ = row.error(column, "the point in " + quote(numbers_.maybe_grouped()) +
                                              " may mark thousands; leave it out, or add a fourth decimal");
    }
    return number;
  }

  std::optional<Seconds> read_duration(const Row& row) {
    const auto duration = read_number(row, columns_.times.duration, [&](auto cell) {
      return numbers_.duration(cell, Numbers::TwoParts::kAmbiguous, columns_.duration_unit.value_or(1));
    });
    const std::string_view cell = row.text(columns_.times.duration);
    if (duration && !columns_.duration_unit && is_digit(cell.back()) && cell.find(':') == std::string_view::npos) {
      ++bare_durations_;
      brief_durations_ += *duration < kMinute ? 1 : 0;
    }
    return duration;
  }

  std::optional<Share> read_share(const Row& row) {
    const auto gpus = read_number(row, columns_.gpus, [&](auto cell) { return numbers_.count(cell, kMostDevices); });
    const auto milli =
        read_number(row, columns_.milli, [&](auto cell) { return numbers_.count(cell, kMilliPerDevice); });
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
  std::int64_t without_start_ = 0;
  std::int64_t without_gpus_ = 0;
  std::int64_t without_count_ = 0;
  std::int64_t without_end_ = 0;
  std::int64_t waiting_ = 0;
  // Durations in no stated unit, and those of them that are too short to be believed if they are the most.
  std::int64_t bare_durations_ = 0;
  std::int64_t brief_durations_ = 0;
  bool has_claims_ = false;
  bool has_joined_files_ = false;
  bool has_semicolons_ = false;
  std::optional<Error> grouping_doubt_;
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
