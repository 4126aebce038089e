#include "cli/sampling.h"

#include <unistd.h>

#include "base/error.h"
#include "base/log.h"
#include "base/sleep.h"
#include "base/text.h"
#include "cli/options.h"
#include "cli/signals.h"
#include "modes/modes.h"
#include "views/figures.h"

namespace gauger::cli {
namespace {

using std::chrono::steady_clock;

std::vector<std::string> device_names_in(const Arguments& arguments) {
  auto names = arguments.items("device");
  if (std::ranges::count(names, "") > 0) {
    throw UsageError("--device needs an id such as 0, a slice such as 0/1, or a UUID");
  }
  return names;
}

std::unique_ptr<engine::Feed> open_at(Sampling::Pace pace, const Arguments& arguments, settings::Settings settings) {
  constexpr Duration kBrisk = std::chrono::seconds{1};
  settings::Flags flags = arguments.flags();
  if (pace == Sampling::Pace::kBrisk && settings.interval > kBrisk) {
    settings.interval = kBrisk;
    flags["interval"] = {format_duration(kBrisk)};
  }
  return modes::open_feed(flags, settings);
}

}  // namespace

std::vector<Options> sample_options(Options own, Options more) {
  return {std::move(own), std::move(more), format_options("text|json"), feed_options()};
}

Option device_option() {
  return {"device", Option::Kind::kRepeated, "ID", "Only this one: 0, the slice 0/1, or a UUID; repeat it for more"};
}

std::optional<std::int64_t> count_in(const Arguments& arguments) {
  if (!arguments.has("count")) return std::nullopt;
  const auto count = parse_number<std::int64_t>(arguments.value("count"));
  if (!count || *count < 1) throw UsageError("--count: " + quote(arguments.value("count")) + " is not 1 or more");
  return count;
}

Sampling::Sampling(const Arguments& arguments, Pace pace)
    : as_json_(arguments.format() == "json"),
      settings_(arguments.load_settings()),
      names_(device_names_in(arguments)),
      feed_(open_at(pace, arguments, settings_)),
      first_(feed_->snapshot()),
      owns_engine_(arguments.has("child") || (!arguments.has("connect") && first_->engine.pid == ::getpid())) {
  // A reader that has had enough ends us quietly, even if our parent ignores the signal.
  std::signal(SIGPIPE, SIG_DFL);
  compat::check_names(*first_, names_);
  if (first_->simulated) log_line(trim(views::kSimulatedBanner));
}

compat::Devices Sampling::chosen_physical(const Snapshot& snapshot) const {
  compat::Devices devices = chosen(snapshot);
  for (const Device*& device : devices) device = &compat::physical_of(snapshot, *device);
  devices.erase(std::ranges::unique(devices).begin(), devices.end());
  return devices;
}

void Sampling::explain_what_is_missing() const {
  for (const CollectorStatus& collector : first_->collectors) {
    if (collector.state == CollectorStatus::State::kFailing)
      log_line(collector.name + " is failing: " + collector.detail);
  }
  if (first_->devices.empty()) {
    log_line("no GPU or NPU was found; `gauger doctor` says why, and `--simulate demo` needs none");
  }
}

void Sampling::repeat(std::optional<std::int64_t> count, const std::stop_token& stop,
                      const std::function<void(const Snapshot&)>& show) const {
  auto due = steady_clock::now();
  auto snapshot = first_;
  show(*snapshot);
  for (std::int64_t shown = 1; shown != count; ++shown) {
    // A reader that has held us up gets no burst afterwards.
    due = std::max(due + settings_.interval, steady_clock::now());
    if (!sleep_until(due, stop)) return;
    const Instant last = snapshot->time;
    snapshot = feed_->snapshot();
    // In step with the engine, we would show some ticks twice and skip others.
    if (snapshot->time == last && snapshot->engine.interval == settings_.interval) {
      due += settings_.interval / 2;
      if (!sleep_until(due, stop)) return;
      snapshot = feed_->snapshot();
    }
    show(*snapshot);
  }
}

std::stop_source stop_on_signal() {
  std::stop_source source;
  on_stop_signal([source] { source.request_stop(); });
  return source;
}

}  // namespace gauger::cli
