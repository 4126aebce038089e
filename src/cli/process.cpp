#include "base/error.h"
#include "base/log.h"
#include "base/sleep.h"
#include "base/text.h"
#include "cli/sampling.h"
#include "compat/sample_json.h"
#include "compat/sample_text.h"

namespace gauger::cli {
namespace {

using Stays = std::vector<ProcessSummary>;
using std::chrono::steady_clock;

constexpr Duration kDefaultDuration = std::chrono::seconds{3};
constexpr Duration kLongestDuration = std::chrono::days{365};
constexpr Duration kBetweenLooks{100};

int pid_in(const Arguments& arguments) {
  if (arguments.has("process") == arguments.has("pid")) {
    throw UsageError("give one PID, as in `gauger process 4711`; `gauger ps` lists them");
  }
  const std::string text = arguments.value(arguments.has("pid") ? "pid" : "process");
  const auto pid = parse_number<int>(text);
  if (!pid || *pid < 1) throw UsageError(quote(text) + " is not a PID; `gauger ps` lists them");
  return *pid;
}

Duration duration_in(const Arguments& arguments) {
  if (!arguments.has("duration")) return kDefaultDuration;
  const Duration duration = naming_flag("duration", [&] { return parse_duration(arguments.value("duration")); });
  if (duration > kLongestDuration) throw UsageError("--duration is at most " + format_duration(kLongestDuration));
  return duration;
}

bool is_running(const Stays& stays) { return std::ranges::any_of(stays, &ProcessSummary::running); }

// On a device, or not yet on one.
bool is_worth_watching(const Sampling& sampling, int pid, const Stays& stays) {
  std::error_code hidden;
  return is_running(stays) || (stays.empty() && !sampling.first().devices.empty() &&
                               std::filesystem::exists(sampling.settings().proc_root / std::to_string(pid), hidden));
}

// Follows a process until the books, which count whole seconds, have gone `length` further.
Stays follow(const Sampling& sampling, int pid, std::chrono::seconds length, const std::stop_token& stop) {
  const auto booked = [&] { return to_seconds(sampling.feed().snapshot()->time); };
  const Seconds until = booked() + length.count();
  // In case the clock steps back, or the ticks have stopped.
  const auto deadline = steady_clock::now() + length + kDefaultDuration;
  for (;;) {
    const bool is_over = !sleep_for(kBetweenLooks, stop) || steady_clock::now() >= deadline || booked() >= until;
    Stays stays = sampling.feed().process(pid);
    if (is_over || !is_worth_watching(sampling, pid, stays)) return stays;
  }
}

// Takes `start`, an earlier summary of the same stay, out of the figures that come from the device's meters.
void leave_out(const ProcessSummary& start, ProcessSummary& stay) {
  using P = ProcessFigures;
  const auto all = static_cast<double>(stay.seen.length());
  const auto early = static_cast<double>(start.seen.length());
  stay.seen.from = start.seen.to;
  for (const auto sum : {&ProcessFigures::energy_joules, &ProcessFigures::measured_seconds}) {
    if (Figure& figure = stay.figures.*sum) *figure -= (start.figures.*sum).value_or(0);
  }
  for (const auto cause :
       {&P::power_slowdown_ratio, &P::thermal_slowdown_ratio, &P::reliability_slowdown_ratio,
        &P::board_limit_slowdown_ratio, &P::low_utilization_slowdown_ratio, &P::sync_boost_slowdown_ratio}) {
    Figure& ratio = stay.figures.*cause;
    const Figure& first = start.figures.*cause;
    if (ratio && first) ratio = std::clamp((*ratio * all - *first * early) / (all - early), 0.0, 1.0);
  }
}

Stays watch(const Sampling& sampling, int pid, Duration duration, const std::stop_token& stop) {
  Stays stays = sampling.feed().process(pid);
  if (duration == Duration{} || !is_worth_watching(sampling, pid, stays)) return stays;
  const auto length = std::chrono::ceil<std::chrono::seconds>(duration);
  log_line(
      "watching process " + std::to_string(pid) + " for " + format_duration(length) +
      (sampling.owns_engine() ? "; the figures cover only that time, whereas an agent's cover its whole stay" : ""));
  // An engine meters only a part of the second in which it starts, which would weigh heavily in a short watch.
  const Stays starts = sampling.owns_engine() ? follow(sampling, pid, std::chrono::seconds{1}, stop) : Stays{};
  stays = follow(sampling, pid, length, stop);
  for (ProcessSummary& stay : stays) {
    const auto start = std::ranges::find_if(starts, [&](const ProcessSummary& one) {
      return one.device_uuid == stay.device_uuid && one.seen.from == stay.seen.from && one.seen.to < stay.seen.to;
    });
    if (start != starts.end()) leave_out(*start, stay);
  }
  return stays;
}

NotFound never_seen(const Sampling& sampling, int pid) {
  const Snapshot& snapshot = sampling.first();
  std::string cure = "`gauger ps` lists those that are on one";
  if (sampling.owns_engine()) cure += ", and one that has ended is known only if `gauger agent` was running";
  if (!snapshot.blindness.empty()) cure = snapshot.blindness;
  if (snapshot.devices.empty()) cure = "no GPU or NPU was found, and `gauger doctor` says why";
  return NotFound("process " + std::to_string(pid) + " has not been seen on a device; " + cure);
}

void keep_chosen(Stays& stays, const Sampling& sampling, const Snapshot& snapshot) {
  const int pid = stays.front().pid;
  const auto chosen = compat::with_slices(snapshot, sampling.chosen(snapshot));
  std::erase_if(stays, [&](const ProcessSummary& stay) {
    return std::ranges::count(chosen, find_device(snapshot, stay.device_uuid)) == 0;
  });
  if (stays.empty()) throw NotFound("process " + std::to_string(pid) + " was seen only on others; leave out --device");
}

int run_process(const Arguments& arguments) {
  const int pid = pid_in(arguments);
  const Duration duration = duration_in(arguments);
  const auto stop = stop_on_signal().get_token();
  const Sampling sampling(arguments);
  Stays stays = watch(sampling, pid, sampling.owns_engine() || arguments.has("duration") ? duration : Duration{}, stop);
  if (stays.empty()) throw never_seen(sampling, pid);
  const auto snapshot = sampling.feed().snapshot();
  if (sampling.is_narrowed()) keep_chosen(stays, sampling, *snapshot);
  print(sampling.as_json() ? compat::process_json(*snapshot, stays)
                           : compat::process_text(*snapshot, stays, sampling.settings().timezone));
  return 0;
}

}  // namespace

Command process_command() {
  using enum Option::Kind;
  return {"process", "Show what a process, running or ended, did on each device",
          "  gauger process 4711\n"
          "  gauger process --pid 4711 --json\n"
          "  gauger process 4711 --embedded --duration 1m",
          sample_options({{"process", kOptionalOperand, "PID", "As the node's driver knows it"},
                          {"pid", kValue, "PID", "The same, as an option"},
                          device_option(),
                          {"duration", kValue, "DURATION", "Watch it so long first; by default 3s without an agent"}}),
          run_process};
}

}  // namespace gauger::cli
