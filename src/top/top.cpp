#include "top/top.h"

#include <fmt/format.h>

#include "top/fetcher.h"
#include "top/screen.h"
#include "top/terminal.h"

namespace gauger::top {
namespace {

// An outage's length is counted up this often. It is over a second, so that the usual interval never waits for it.
constexpr Duration kLongestWait{1100};

std::string time_of_day(Instant time, const settings::Zone& zone) {
  const auto local = zone.local(to_seconds(time));
  return fmt::format("{:02}:{:02}:{:02}", local.hour(), local.minute(), local.second());
}

}  // namespace

void show(const std::shared_ptr<engine::Source>& source, Duration interval, const settings::Zone& zone) {
  const Clock& clock = system_clock();
  History history(source->snapshot(), interval);
  Duration last_news = clock.uptime();
  std::string failure;
  std::optional<History> paused;
  View view;

  Terminal terminal;
  Fetcher fetcher(source, interval, Terminal::wake);
  while (!view.has_quit) {
    auto answer = fetcher.take();
    if (answer.snapshot || !answer.failure.empty()) failure = answer.failure;
    if (answer.snapshot && history.record(std::move(answer.snapshot))) last_news = clock.uptime();
    if (view.is_paused != paused.has_value()) paused = view.is_paused ? std::optional(history) : std::nullopt;

    const History& shown = paused ? *paused : history;
    Scene scene{shown, time_of_day(shown.now().time, zone)};
    const Duration quiet = clock.uptime() - last_news;
    if (!failure.empty() || quiet > engine::tolerance_for(history.step())) scene.outage = Outage{quiet, failure};
    Screen screen = compose(scene, std::move(view), terminal.size());
    terminal.paint(screen.lines);

    view = std::move(screen.view);
    const auto keys = terminal.wait(kLongestWait);
    if (!keys) return;
    for (const Key& key : *keys) view = after_key(std::move(view), key);
  }
}

}  // namespace gauger::top
