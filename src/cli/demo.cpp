#include "cli/demo.h"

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
max_power: 750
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

std::string next_steps(const fs::path& settings_file, const std::string& job) {
  return fmt::format(R"(What to type next
  On these simulated books:
    {0} report --config {1} --by job,job_name
    {0} job {2} --config {1}
  In a browser, on a simulated cluster:
    {0} demo --serve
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
  auto own = arguments.load_settings();
  const bool serves = arguments.has("serve");
  if (!serves && (arguments.has("listen") || arguments.has("token-file"))) {
    throw UsageError("--listen and --token-file go with --serve");
  }
  // First, as the stand-ins answer to the real drivers' names once they are loaded.
  if (!serves) show_real_devices(own);

  const fs::path folder = default_places().cache();
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw system_failure("cannot make the demo's folder " + folder.string(), failure.value());
  const auto lock = try_lock_file(folder / (serves ? "cluster.lock" : "demo.lock"));
  if (!lock) throw Error("another demo is running; let it end first");
  if (serves) {
    // An agent's own address, from its settings, is not for the demo to take.
    if (!arguments.has("listen")) own.listen.clear();
    if (!arguments.has("token-file")) own.token_file.clear();
    serve_demo_cluster(folder / "cluster", own);
  }
  const auto settings = start_afresh(folder / "demo.yaml", own.timezone);

  const Seconds end = round_down(to_seconds(system_clock().now()), kMinute);
  ledger::Ledger books(settings.ledger, ledger::Ledger::Access::kWrite);
  const auto snapshot = [&] {
    ProgressLine progress;
    return play(settings, "demo", {end - kWeek, end}, books,
                [&](double done) { progress.show("simulating a week", done); });
  }();
  const ledger::Query week{
      .from = end - kWeek, .to = end, .by = {Field::kUser}, .zone = settings.timezone, .prices = settings.prices};
  print("$ gauger ps\n" + views::snapshot_text(*snapshot, settings.timezone));
  print("\n$ gauger report --last 7d\n" + report::answer(books, {.format = report::Format::kText, .query = week}));
  print("\n" + next_steps(settings.file, most_idle_job(books)));
  return 0;
}

}  // namespace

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

std::shared_ptr<const Snapshot> play(const settings::Settings& settings, const std::string& scenario, Interval time,
                                     ledger::Ledger& books, const std::function<void(double)>& progress) {
  ManualClock clock(to_instant(time.from));
  LocalEngine engine(settings, scenario, clock);
  engine::Bookkeeper bookkeeper(settings.interval, 0);
  for (;; clock.advance(settings.interval)) {
    const Seconds played = to_seconds(clock.now()) - time.from;
    const bool is_last = played >= time.length();
    auto snapshot = engine.snapshot();
    bookkeeper.record(snapshot);
    if (played % kDay == 0 || is_last) ledger::post(books, bookkeeper.take());
    if (is_last) return snapshot;
    progress(static_cast<double>(played) / static_cast<double>(time.length()));
  }
}

Command demo_command() {
  using enum Option::Kind;
  const Options own{{"serve", kSwitch, "", "Run a simulated cluster and its hub, to show the web page"},
                    {"listen", kRepeated, "ADDR", "With --serve; by default 127.0.0.1:9456"},
                    {"token-file", kValue, "FILE", "With --serve: holds the token that the page asks for"}};
  return {"demo",
          "Play a week on a simulated node, and show its books",
          "  gauger demo\n"
          "  gauger demo --serve",
          {own},
          run_demo};
}

}  // namespace gauger::cli
