#include <cstdio>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/options.h"
#include "cli/profile_file.h"
#include "cli/profile_request.h"
#include "cli/profile_supervisor.h"
#include "profile/summary_json.h"
#include "sampler/stored.h"
#include "views/profile_csv.h"
#include "views/profile_html.h"
#include "views/profile_text.h"

namespace gauger::cli {
namespace {

namespace fs = std::filesystem;
using profile::Level;

constexpr std::string_view kSummaryFile = "summary.json";
constexpr std::string_view kReportFile = "report.html";
// /proc gives the user and the system time of ended children in hundredths of a second.
constexpr double kSampledCpuError = 0.02;

fs::path rates_file(Level level) { return "perf_" + std::string(to_string(level)) + ".csv"; }

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw system_failure("cannot make the folder " + folder.string(), error.value());
}

void check_output(const ProfileRequest& request) {
  make_folder(request.output);
  std::vector<fs::path> names{kSummaryFile, kReportFile, sampler::kSamplesFile};
  for (const Level level : request.monitor.plan.levels) names.push_back(rates_file(level));
  for (const fs::path& name : names) const LateFile tried(request.output / name);
}

void raise_to(Figure& figure, double least) {
  if (figure && *figure < least) figure = least;
}

// The kernel's account is exact for the processes that have ended, and has their peaks between ticks. The samples also
// have those that still run, and the children of a parent that ignores SIGCHLD.
void correct(profile::Summary& summary, const Ending& ending, const profile::Plan& plan) {
  const Usage& usage = ending.usage;
  summary.wall_seconds = ending.wall_seconds;
  if (plan.collector("memory") != nullptr) {
    std::erase_if(summary.notes, [](const std::string& note) { return note.starts_with("No sample found a process"); });
    summary.peak_rss_bytes = std::max(summary.peak_rss_bytes.value_or(0), usage.peak_rss_bytes);
    summary.memory_bytes.highest = summary.peak_rss_bytes;
    if (!summary.nodes.empty()) raise_to(summary.nodes.front().peak_rss_bytes, usage.peak_rss_bytes);
  }
  if (summary.level != Level::kProcess || summary.nodes.size() > 1) return;
  raise_to(summary.read_bytes, usage.read_bytes);
  raise_to(summary.written_bytes, usage.written_bytes);
  if (plan.collector("cpu") == nullptr) return;
  if (summary.cpu_seconds.value_or(0) < usage.cpu_seconds + kSampledCpuError) summary.cpu_seconds = usage.cpu_seconds;
  summary.cpus.mean = *summary.cpu_seconds / summary.wall_seconds;
  raise_to(summary.cpus.highest, *summary.cpus.mean);
  for (profile::NodeSummary& node : summary.nodes) node.cpu_seconds = summary.cpu_seconds;
}

std::string json_of(const views::ProfiledRun& run) {
  std::string text;
  profile::JsonWriter json(text);
  json.open('{').key("exit_code").number(run.exit_code);
  write_members(json, run.summary);
  json.close('}');
  return text + "\n";
}

// Nothing that fails after the command has run may cost its status, or the other files.
bool attempt(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const std::exception& error) {
    log_line(error.what());
    return false;
  }
}

void save(const ProfileRequest& request, const views::ProfiledRun& run, const profile::Profile& recorded) {
  const fs::path& folder = request.output;
  // The command may have cleaned it away.
  if (!attempt([&] { make_folder(folder); })) return;
  attempt([&] { LateFile(folder / kSummaryFile).write(json_of(run)); });
  attempt([&] { sampler::save_profile(recorded, folder / sampler::kSamplesFile); });
  for (const Level level : profile::kLevels) {
    const fs::path file = folder / rates_file(level);
    std::error_code absent;
    if (request.monitor.plan.has(level)) {
      attempt([&] { LateFile(file).write(views::rates_csv(profile::rates_of(recorded, level, run.window))); });
    } else {
      // An earlier run's would pass for this one's.
      fs::remove(file, absent);
    }
  }
  const fs::path report = folder / kReportFile;
  const bool is_written =
      attempt([&] { LateFile(report).write(views::profile_html(run, recorded, request.settings)); });
  if (is_written && !request.as_json) log_line("the report is in " + report.string());
}

int run_profile(const Arguments& arguments) {
  hold_closed_streams();
  ProfileRequest request = read_profile_request(arguments);
  if (!request.output.empty()) check_output(request);
  const auto summary_file = request.summary.empty() ? std::nullopt : std::optional<LateFile>(request.summary);

  Supervisor supervisor(request.command);
  request.monitor.plan.ignored = supervisor.bystanders();
  sampler::Monitor& monitor = start_monitor(request);
  // The other words may hold secrets.
  views::ProfiledRun run{.program = fs::path(request.command.front()).filename(), .start = system_clock().now()};
  run.window.from = monitor.mark();
  const Ending ending = supervisor.run();
  run.exit_code = ending.exit_code;
  run.signal = ending.signal;
  if (ending.launch_failure != 0) {
    log_line(system_failure("cannot run " + quote(request.command.front()), ending.launch_failure).what());
  }

  const auto tell = [&](const profile::Profile& recorded) {
    run.summary = summarize(recorded, request.level, {run.window}, request.settings.thresholds);
    correct(run.summary, ending, request.monitor.plan);
    std::ranges::copy(request.notes, std::back_inserter(run.summary.notes));
    if (request.as_json || ending.launch_failure == 0) {
      std::fputs((request.as_json ? json_of(run) : views::profile_text(run)).c_str(), stderr);
    }
    if (summary_file) attempt([&] { summary_file->write(json_of(run)); });
    // A mistyped command must not cost an earlier run's files.
    if (!request.output.empty() && ending.launch_failure == 0) save(request, run, recorded);
  };
  attempt([&] {
    run.window.to = monitor.mark();
    monitor.stop();
    monitor.read(tell);
  });
  leave_like(ending);
}

}  // namespace

Command profile_command() {
  using enum Option::Kind;
  const Options own{{"command", kRest, "PROGRAM", "The command to run, and its own arguments"},
                    {"interval", kValue, "DURATION", "Between samples, from 10ms to 1m; by default 100ms"},
                    {"output", kValue, "DIR", "Keep the samples, the summary and report.html there"},
                    {"summary", kValue, "FILE", "Write the summary there, in JSON; - is standard output"},
                    {"level", kValue, "LEVEL", "Whose use counts: process (the command's tree), user, slurm or system"},
                    {"all-nodes", kSwitch, "", "Cover every node of this Slurm allocation"},
                    {"config", kValue, "FILE", "The settings, in YAML"},
                    {"simulate", kValue, "SCENARIO", "Play a scenario file, or `demo`, on stand-in drivers"}};
  return {"profile",
          "Run a command, and tell what it did with its CPUs, memory, disks and GPUs",
          "  gauger profile -- python3 train.py --epochs 3\n"
          "  gauger profile --output run1 -- make -j8\n"
          "  gauger profile --all-nodes --summary job.json -- srun ./solver",
          {own, format_options("text|json")},
          run_profile};
}

}  // namespace gauger::cli
