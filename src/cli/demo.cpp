#include <fmt/format.h>

#include <fstream>

#include "base/manual_clock.h"
#include "base/text.h"
#include "cli/modes.h"
#include "cli/progress.h"
#include "engine/bookkeeper.h"
#include "ledger/posting.h"
#include "modes/local_engine.h"
#include "report/answer.h"
#include "views/snapshot_text.h"

namespace gauger::cli {
namespace {

namespace fs = std::filesystem;
using modes::LocalEngine;

constexpr Seconds kWeek = 7 * kDay;
constexpr Seconds kTick = 3 * kMinute;

constexpr std::string_view kDemoSettings = R"(# Written by `gauger demo`. The prices are made up.
ledger: demo.db
currency: USD
prices:
  - {model: h100, per_hour: 4.00}
  - {model: a100, per_hour: 2.20}
  - {model: l40s, per_hour: 1.30}
  - {model: 910b3, per_hour: 1.80}
  - {model: 310p3, per_hour: 0.40}
)";

// As it must be typed to a shell here.
std::string typed(const fs::path& path) {
  std::error_code no_folder;
  const fs::path nearby = fs::proximate(path, no_folder);
  const std::string text = nearby.empty() || *nearby.begin() == ".." ? path
                           : nearby.has_parent_path()                ? nearby
                                                                     : "." / nearby;
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("/._-+").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  return std::ranges::all_of(text, is_plain) ? text : "'" + join(split(text, '\''), R"('\'')") + "'";
}

void show_real_devices(const settings::Settings& settings) {
  const auto snapshot = LocalEngine(settings, "", system_clock()).settled_snapshot();
  if (!snapshot->devices.empty())
    print("This machine's own devices\n\n" + views::snapshot_text(*snapshot, settings.timezone) + "\n\n");
}

settings::Settings start_afresh(const fs::path& file, const settings::Zone& zone) {
  if (!(std::ofstream(file) << kDemoSettings).flush()) throw system_failure("cannot write " + file.string());
  // No variable of the user's may lead the demo to their ledger.
  auto settings = settings::load({{"config", {file}}}, {});
  for (const char* ending : {"", "-wal", "-shm"}) fs::remove(settings.ledger.string() + ending);
  settings.timezone = zone;
  settings.interval = std::chrono::seconds{kTick};
  settings.slurm = false;
  return settings;
}

// Returns the last snapshot.
std::shared_ptr<const Snapshot> play_week(const settings::Settings& settings, Seconds end, ledger::Ledger& books) {
  ManualClock clock(to_instant(end - kWeek));
  LocalEngine engine(settings, "demo", clock);
  engine::Bookkeeper bookkeeper(settings.interval, 0);
  ProgressLine progress;
  for (Seconds played = 0;; played += kTick) {
    auto snapshot = engine.snapshot();
    bookkeeper.record(snapshot);
    if (played % kDay == 0) ledger::post(books, bookkeeper.take());
    if (played == kWeek) return snapshot;
    progress.show("simulating a week", static_cast<double>(played) / kWeek);
    clock.advance(settings.interval);
  }
}

std::string next_steps(const fs::path& settings_file, const std::string& job) {
  return fmt::format(R"(What to type next
  On these simulated books:
    {0} report --config {1} --by job,job_name
    {0} job {2} --config {1}
  On this machine:
    {0} doctor          # what gauger can see here
    {0} ps              # who holds each device now
    {0} agent           # keep the books, and serve /metrics
    {0} import sacct    # or begin with Slurm's history
)",
                     printable(typed(fs::read_symlink("/proc/self/exe"))), printable(typed(settings_file)), job);
}

std::string most_idle_job(ledger::Ledger& books) {
  auto rows = ledger::report_of(books, {.by = {Field::kJob}}).rows;
  std::erase_if(rows, [](const ReportRow& row) { return row.labels.front().empty(); });
  const auto worst = std::ranges::max_element(rows, {}, [](const ReportRow& row) { return row.bill.amounts.idle(); });
  return worst == rows.end() ? "ID" : worst->labels.front();
}

int run_demo(const Arguments& arguments) {
  const auto own = arguments.load_settings();
  // First, as the stand-ins answer to the real drivers' names once they are loaded.
  show_real_devices(own);

  const fs::path folder = default_places().cache();
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw system_failure("cannot make the demo's folder " + folder.string(), failure.value());
  const auto lock = try_lock_file(folder / "demo.lock");
  if (!lock) throw Error("another demo is running; let it end first");
  const auto settings = start_afresh(folder / "demo.yaml", own.timezone);

  const Seconds end = round_down(to_seconds(system_clock().now()), kMinute);
  ledger::Ledger books(settings.ledger, ledger::Ledger::Access::kWrite);
  const auto snapshot = play_week(settings, end, books);
  const ledger::Query week{
      .from = end - kWeek, .to = end, .by = {Field::kUser}, .zone = settings.timezone, .prices = settings.prices};
  print("$ gauger ps\n" + views::snapshot_text(*snapshot, settings.timezone));
  print("\n$ gauger report --last 7d\n" + report::answer(books, {.format = report::Format::kText, .query = week}));
  print("\n" + next_steps(settings.file, most_idle_job(books)));
  return 0;
}

}  // namespace

Command demo_command() {
  return {"demo", "Play a week on a simulated node, and show its books", "  gauger demo", {}, run_demo};
}

}  // namespace gauger::cli
