#include <fmt/core.h>

#include "imports/sacct_columns.h"
#include "imports/sacct_command.h"
#include "imports/table.h"
#include "imports/tres.h"

namespace gauger::imports {
namespace {

constexpr std::string_view kClearDumpTimes = "make the dump with SLURM_TIME_FORMAT=%s, or let gauger run sacct itself";

// `7`, a task of an array (`7_0`) or a part of a heterogeneous job (`5+1`).
bool is_job_id(std::string_view id) {
  const auto* mark = std::ranges::find_if_not(id, is_digit);
  if (mark == id.begin()) return false;
  return mark == id.end() ||
         ((*mark == '_' || *mark == '+') && mark + 1 != id.end() && std::all_of(mark + 1, id.end(), is_digit));
}

// Without a tail, as in `CANCELLED by 0` or `CANCELLED+`.
std::string state_of(std::string_view cell) {
  return to_upper({cell.begin(), std::ranges::find_if(cell, [](char c) { return c == ' ' || c == '+'; })});
}

class SacctReader final : public RowReader {
 public:
  SacctReader(const Options& options, const Sink& sink, std::string source)
      : options_(options), source_(std::move(source)), timeline_(options, sink, numbers_, kClearDumpTimes) {}

  ColumnUses begin(const Layout& layout) override {
    timeline_.close_dump();
    return columns_.emplace(layout, source_).uses();
  }

  void mend(Cells& cells) const override { columns_->mend(cells); }

  void take(const Row& row) override {
    const SacctColumns& at = *columns_;
    if (is_step(row)) {
      ++steps_;
      // Steps show how late the dump was made, which only a dump without Elapsed needs.
      if (!at.times.duration) timeline_.read(row, at.times);
      return;
    }
    Times times = timeline_.read(row, at.times);
    const std::string_view nodes = row.text(at.nodes);
    // Slurm 22.05 gives a job that was cancelled in the queue a start, equal to its end.
    const bool got_nothing = row.text(at.tres).empty() && row.text(at.gres).empty() && times.start && times.end &&
                             times.start->earlier == times.end->earlier;
    if (!times.start || got_nothing || (!nodes.empty() && is_absent(nodes)) ||
        state_of(row.text(at.state)) == "PENDING") {
      ++(!times.start && has_lost_start(row.text(at.times.start), row.text(at.state)) ? without_start_
                                                                                      : never_started_);
      return;
    }
    Accelerators held = read_accelerators(row);
    if (held.empty()) {
      ++without_gpus_;
      return;
    }
    times.duration = read_duration(row);
    Claim claim{
        .run = read_names(row), .whole_job = true, .devices = std::move(held.devices), .nodes = row.hostlist(at.nodes)};
    timeline_.place(row, at.times, times, claim);
    Run& run = claim.run;
    run.key = slurm_run_key(run.owner.cluster, run.owner.job, run.submitted.value_or(claim.held.from));
    run.finished =
        (at.times.end ? times.end.has_value() : times.duration && !run.state.empty()) && !is_under_way(run.state);
    note_doubts(times, claim);
    // A resized job gets a new record, submitted at that moment, to which Slurm 22.05 gives the first one's start.
    if (run.submitted > claim.held.from && run.submitted <= claim.held.to) claim.held.from = *run.submitted;
    timeline_.emit(row, times, std::move(claim));
  }

  void finish(Summary& summary) override {
    pass_over(summary, steps_, "step");
    pass_over(summary, never_started_, "job", "that never started");
    pass_over(summary, without_start_, "job", "with no start");
    warn_of(summary, without_start_, "job", "may have run but had no Start, and went unbilled; make the dump again");
    pass_over(summary, without_gpus_, "job", "with no GPUs");
    timeline_.finish(summary, "job", "add ElapsedRaw to sacct's --format, or import a later dump");
    warn_of(summary, unsized_shards_, "job",
            "held shards, which were not billed; add --shards-per-gpu and import again");
    warn_of(summary, with_mps_, "job",
            "held gres/mps, which was not billed, as sacct does not tell how much of a GPU that is");
    warn_of(summary, clipped_, "running job",
            "had an End, as after sacct -T, which cuts jobs short; make the dump without -T");
    warn_of(summary, disagreeing_, "job",
            "had an Elapsed that does not fit Start and End, which were used; check --timezone");
    if (with_gpus_ > 0) return;
    if (without_gpus_ > 0) {
      summary.warnings.emplace_back(
          "no job lists a GPU; Slurm records them only if AccountingStorageTRES in slurm.conf has gres/gpu");
    } else if (never_started_ == 0) {
      warn_of(summary, steps_, "step", "came without any job, and only jobs are billed; make the dump with sacct -X");
    }
  }

  std::string_view how_to_make_input() const override {
    return "make the dump with sacct -P and JobName last, as its default output cuts values short";
  }

 private:
  bool is_step(const Row& row) {
    const SacctColumns& at = *columns_;
    const std::string_view id = row.text(at.raw_id ? at.raw_id : at.job_id);
    if (id.find('.') != std::string_view::npos || row.text(at.job_id).find('.') != std::string_view::npos) return true;
    // A spreadsheet makes 7 of the step 7.0, but a step has no user.
    if (at.user && row.text(at.user).empty() && last_job_with_user_ == id) return true;
    if (!row.text(at.user).empty()) last_job_with_user_ = id;
    return false;
  }

  Accelerators read_accelerators(const Row& row) {
    const int shards = options_.shards_per_gpu;
    auto held = row.read(columns_->tres, [&](auto list) { return parse_tres(list, shards); });
    if (held.empty()) held = row.read(columns_->gres, [&](auto list) { return parse_gres(list, shards); });
    with_gpus_ += held.empty() ? 0 : 1;
    unsized_shards_ += held.has_unsized_shards ? 1 : 0;
    with_mps_ += held.has_mps ? 1 : 0;
    return held;
  }

  // A suspended job keeps its GPUs, though Elapsed stands still.
  std::optional<Seconds> read_duration(const Row& row) {
    const auto duration = [&](auto cell) { return numbers_.duration(cell, Numbers::TwoParts::kMinutesAndSeconds); };
    const auto elapsed = row.read(columns_->times.duration, duration);
    if (!elapsed) return std::nullopt;
    return *elapsed + row.read(columns_->suspended, duration).value_or(0);
  }

  Run read_names(const Row& row) const {
    const SacctColumns& at = *columns_;
    const Column id = at.raw_id && (!at.job_id || !row.text(at.raw_id).empty()) ? at.raw_id : at.job_id;
    if (!is_job_id(row.text(id))) row.fail(id, quote(row.text(id)) + " is not a job id");
    const std::string_view shown_id = row.text(at.job_id);
    const bool is_alias = is_job_id(shown_id) && !std::ranges::all_of(shown_id, is_digit);
    return {.owner = {.cluster = row.text(at.cluster).empty() ? options_.cluster : row.name(at.cluster),
                      .user = row.name(row.text(at.user).empty() ? at.uid : at.user),
                      .account = row.name(at.account),
                      .job = row.name(id)},
            .job_alias = is_alias ? row.name(at.job_id) : "",
            .job_name = row.job_name(at.job_name),
            .partition = row.name(at.partition),
            .qos = row.name(at.qos),
            .state = state_of(row.name(at.state))};
  }

  void note_doubts(const Times& times, const Claim& claim) {
    if (!times.end) return;
    clipped_ += claim.run.state == "RUNNING" ? 1 : 0;
    if (!times.duration) return;
    // Where the dump does not show suspensions, only a change of the clocks is taken for a sign of the wrong zone.
    const Seconds excess = claim.held.length() - *times.duration;
    disagreeing_ += excess < -kMinute || (columns_->suspended ? excess > kMinute : excess == kHour) ? 1 : 0;
  }

  const Options& options_;
  std::string source_;
  Numbers numbers_;
  Timeline timeline_;
  std::optional<SacctColumns> columns_;
  std::optional<std::string> last_job_with_user_;
  std::int64_t steps_ = 0;
  std::int64_t never_started_ = 0;
  std::int64_t without_start_ = 0;
  std::int64_t without_gpus_ = 0;
  std::int64_t with_gpus_ = 0;
  std::int64_t unsized_shards_ = 0;
  std::int64_t with_mps_ = 0;
  std::int64_t clipped_ = 0;
  std::int64_t disagreeing_ = 0;
};

}  // namespace

Summary read_sacct(const Options& options, const Sink& sink) {
  if (!options.map.empty()) throw UsageError("--map is for import csv; name the columns of a dump with --columns");
  if (options.shards_per_gpu < 0) throw UsageError("--shards-per-gpu cannot be negative");
  const bool runs_sacct = options.source.empty();
  if (runs_sacct && !options.columns.empty()) throw UsageError("--columns needs a file, or - for standard input");
  if (runs_sacct && !is_on_path("sacct")) {
    throw Error("sacct is not on PATH; run this on a Slurm node, or give a file made with sacct -a -X -D -P");
  }
  Dialect dialect{.known = SacctColumns::names(), .unescaped = true};
  for (const std::string& column : options.columns) dialect.columns.emplace_back(trim(split(column, '%').front()));
  if (runs_sacct) dialect.secret_separator = make_secret_separator();

  Input input = runs_sacct ? Input(sacct_invocation(options.window, options.now, dialect.secret_separator))
                           : Input(options.source);
  SacctReader reader(options, sink, input.name());
  return read_table(input, dialect, reader, sink);
}

}  // namespace gauger::imports
