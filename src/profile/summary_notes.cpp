#include "profile/summary_notes.h"

#include "profile/recording_merge.h"
#include "profile/summary_columns.h"
#include "profile/verdict_words.h"

namespace gauger::profile {
namespace {

std::string part_of_time(const Summary& summary, double seconds) {
  return percent(std::min(seconds / summary.wall_seconds, 0.99)) + " of the time";
}

// What one node's rows lack.
std::optional<std::string> coverage_note(const Summary& summary, const Excerpt& node) {
  if (node.recording().rows().empty()) return "No samples arrived, so its use is left out.";
  if (!node.description().levels.contains(summary.level)) return "This level was not sampled, so its use is left out.";
  if (!lacks_time(node, node.covered_seconds(), summary.wall_seconds)) return std::nullopt;
  return "Samples cover " + part_of_time(summary, node.covered_seconds()) + "; means and peaks are of that part.";
}

// Whether a window starts or ends inside a merged row, so that figures from outside it blur its own.
bool cuts_merged_row(const Recording& recording, const std::vector<Window>& windows) {
  const auto is_inside = [&](double time) {
    const std::span<const Row> rows = rows_around(recording, {time, time});
    return rows.size() == 2 && !rows.back().merged.empty();
  };
  return std::ranges::any_of(windows, [&](Window window) { return is_inside(window.from) || is_inside(window.to); });
}

// A sampler's note that says "at the user level" is of no concern at another.
bool concerns(const std::string& note, Level level) {
  const auto names = [&](Level one) {
    return note.find(" at the " + std::string(to_string(one)) + " level ") != std::string::npos;
  };
  return names(level) || std::ranges::none_of(kLevels, names);
}

// The time for which a column is known, if that is some but not all of the time for which the node has rows.
Figure partly_known(const Excerpt& node, const std::string& column) {
  const double known = known_seconds(node.track(column));
  return known > 0 && lacks_time(node, known, node.covered_seconds()) ? Figure{known} : std::nullopt;
}

// On the devices and the counters that fell silent, or began late, while the node's rows went on.
std::vector<std::string> silence_notes(const Summary& summary, const Excerpt& node) {
  std::map<std::string, std::vector<std::string>> devices;
  for (std::size_t index = 0; index < node.description().devices.size(); ++index) {
    Figure known = partly_known(node, column_of(summary.level, index, "energy_joules"));
    if (!known) known = partly_known(node, column_of(index, "utilization_ratio"));
    if (!known) continue;
    devices[part_of_time(summary, *known)].push_back(device_name(node.description().devices[index]));
  }
  std::vector<std::string> columns{column_of(summary.level, "cpu_seconds"), column_of(summary.level, "read_bytes"),
                                   column_of(summary.level, "written_bytes"), "network.received_bytes",
                                   "network.sent_bytes"};
  for (const Column& column : own_columns(node.description())) {
    if (column.kind == Column::Kind::kCounter) columns.push_back(column.name);
  }
  std::map<std::string, std::vector<std::string>> counters;
  for (const std::string& column : columns) {
    if (const Figure known = partly_known(node, column)) counters[part_of_time(summary, *known)].push_back(column);
  }
  std::vector<std::string> notes;
  notes.reserve(devices.size() + counters.size());
  for (const auto& [part, names] : devices) {
    notes.push_back("The figures of " + listed(names) + " cover only " + part + ".");
  }
  for (const auto& [part, names] : counters) {
    const bool is_one = names.size() == 1;
    notes.push_back((is_one ? "The total of " : "The totals of ") + listed(names) +
                    (is_one ? " covers only " : " cover only ") + part + ".");
  }
  return notes;
}

}  // namespace

bool lacks_time(const Excerpt& node, double known, double whole) {
  return known < whole &&
         (known <= 0.95 * whole || whole - known >= longest_unseen_step(in_seconds(node.description().interval)));
}

void add_notes(Summary& summary, const std::vector<Excerpt>& nodes, const std::vector<Window>& windows) {
  // What several nodes have to say is said once.
  std::vector<std::string> texts;
  std::map<std::string, std::vector<std::string>> speakers;
  for (const Excerpt& node : nodes) {
    const auto say = [&](const std::string& text) {
      if (!speakers.contains(text)) texts.push_back(text);
      speakers[text].push_back(node.description().node);
    };
    if (const auto text = coverage_note(summary, node)) say(*text);
    for (const std::string& text : silence_notes(summary, node)) say(text);
    if (cuts_merged_row(node.recording(), windows)) {
      say("The samples of this time have been merged, so its figures include some of the time around it.");
    }
    for (const std::string& text : node.recording().notes()) {
      if (concerns(text, summary.level)) say(text);
    }
  }
  for (const std::string& text : texts) {
    const std::vector<std::string>& names = speakers[text];
    summary.notes.push_back(names.size() == nodes.size() ? text : listed(names) + ": " + text);
  }
  const bool is_brief = summary.wall_seconds < steady_seconds(0) * static_cast<double>(windows.size());
  if (summary.level == Level::kSystem && summary.cpu_seconds && is_brief) {
    summary.notes.emplace_back(
        "The kernel counts a node's CPU time in steps of 10 ms, so for so short a time it is rough.");
  }
  const bool any_device_lacks_energy =
      std::ranges::any_of(summary.devices, [](const DeviceSummary& one) { return one.used && !one.energy_joules; });
  if (summary.energy_joules && any_device_lacks_energy) {
    summary.notes.emplace_back("The energy of some of the devices that it used is unknown, and is left out.");
  }
  const bool saw_only_nothing = std::ranges::any_of(
      nodes, [&](const Excerpt& node) { return node.mean(memory_column(summary.level)).has_value(); });
  if (!summary.peak_rss_bytes && saw_only_nothing) {
    summary.notes.emplace_back("No sample found a process, so its memory is unknown. A shorter interval may catch it.");
  }
}

}  // namespace gauger::profile
