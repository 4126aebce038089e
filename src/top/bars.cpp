#include "top/bars.h"

#include <fmt/format.h>

#include "base/text.h"
#include "top/words.h"

namespace gauger::top {
namespace {

constexpr std::size_t kLongestNotice = 2;
constexpr std::size_t kMostNoticeLines = 4;

Line badge(std::string_view text, Ink ink) { return Line(fmt::format(" {} ", text), ink).reverse(); }

Line summary_of(const History& history) {
  std::int64_t devices = 0;
  std::int64_t idle = 0;
  std::int64_t incidents = 0;
  Health worst = Health::kWarning;
  for (const Device& device : history.now().devices) {
    devices += device.info.is_slice() ? 0 : 1;
    for (const Tenant& tenant : device.tenants) idle += history.idleness(device, tenant) ? 1 : 0;
    incidents += std::ssize(device.incidents);
    worst = std::max(worst, verdict_of(device));
  }
  Line line(count_of(devices, "device"));
  if (const auto slices = std::ssize(history.now().devices) - devices) line.add(", " + count_of(slices, "slice"));
  if (incidents > 0) line.add(", ").add(count_of(incidents, "incident"), ink_of(worst));
  if (idle > 0) line.add(", ").add(count_of(idle, "idle holder"), Ink::kWarning);
  return line;
}

Lines notices_of(const Scene& scene) {
  const Snapshot& snapshot = scene.history.now();
  Lines notices;
  if (scene.outage) {
    notices.push_back(badge("NO NEW READINGS for " + age(scene.outage->length), Ink::kBad)
                          .add(" " + (scene.outage->cause.empty() ? "waiting for an answer" : scene.outage->cause)));
  }
  for (const CollectorStatus& collector : snapshot.collectors) {
    if (collector.state != CollectorStatus::State::kFailing) continue;
    notices.push_back(Line(collector.name + " is failing: ", Ink::kWarning).add(collector.detail));
  }
  const auto has_unseen = [](const Device& device) {
    return std::ranges::count(device.processes, Process::Role::kUnattributed, &Process::role) > 0;
  };
  if (!snapshot.blindness.empty() && std::ranges::any_of(snapshot.devices, has_unseen)) {
    notices.push_back(Line("Unattributed processes: ", Ink::kWarning).add(snapshot.blindness));
  }
  return notices;
}

Line hint(std::string_view key, std::string_view meaning) {
  return Line(" ").add(key, Ink::kAccent).add(" ").add(meaning).add(" ");
}

}  // namespace

Lines header(const Scene& scene, const View& view, int width) {
  const Snapshot& snapshot = scene.history.now();
  // The badges come first, where no long name can push them off the screen.
  Line title = snapshot.simulated ? badge("SIMULATED", Ink::kWarning) : badge("gauger", Ink::kAccent);
  if (view.is_paused) title.add(" ").add(badge("PAUSED", Ink::kStrong));
  Line node(snapshot.node, Ink::kStrong);
  title.add(" ").add(node.fit(std::min(node.width(), width / 3))).add("  ").add(summary_of(scene.history));

  Lines lines{spread(title, Line(scene.clock + " "), width)};
  for (const Line& notice : notices_of(scene)) {
    Lines pieces = notice.wrapped(width);
    if (pieces.size() > kLongestNotice) pieces[kLongestNotice - 1].add(" ").add(pieces[kLongestNotice]).fit(width);
    pieces.resize(std::min({pieces.size(), kLongestNotice, 1 + kMostNoticeLines - lines.size()}));
    append(lines, pieces);
  }
  return lines;
}

Line footer(const View& view, int width) {
  if (view.is_typing) {
    return spread(Line(" Filter: ", Ink::kAccent).add(view.filter).add("_", Ink::kStrong),
                  hint("Enter", "keep").add(hint("Esc", "clear")), width);
  }
  Line line = hint("q", "quit").add(hint("?", "help"));
  Lines hints{hint("Tab", "list"), hint("Enter", "details"), hint("/", "filter"),
              hint("s", "sort"),   hint("g", "graphs"),      hint("p", view.is_paused ? "go on" : "pause")};
  if (view.page != View::Page::kLists) {
    hints = {hint("Esc", "back"), hint("Up Down", "scroll")};
  } else if (!view.filter.empty()) {
    line = badge("Filter: " + view.filter, Ink::kAccent).add(hint("Esc", "clear")).add(line);
  }
  for (const Line& more : hints) {
    if (line.width() + more.width() <= width) line.add(more);
  }
  return line;
}

}  // namespace gauger::top
