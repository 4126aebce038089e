#include "top/pages.h"

#include <fmt/format.h>

#include <utility>

#include "model/field.h"
#include "top/graphs.h"
#include "top/words.h"
#include "views/figures.h"
#include "views/snapshot_text.h"

namespace gauger::top {
namespace {

constexpr int kLabelWidth = 16;
constexpr int kSmallestPageGraphs = 7;
constexpr int kTallestPageGraphs = 41;

// Labels, each with its text wrapped beside it.
class Sheet {
 public:
  explicit Sheet(int width) : width_(width) {}

  void heading(std::string_view text) {
    lines_.push_back(rule(Line(" ").add(text, Ink::kStrong).add(" "), {}, width_));
  }

  // An entry without text is left out.
  void entry(std::string_view label, std::string_view text, Ink ink = Ink::kPlain) {
    if (text.empty()) return;
    const int indent = std::min(kLabelWidth, width_ / 2);
    Line start = Line(" ").add(label, Ink::kAccent);
    for (const Line& piece : Line(text, ink).wrapped(width_ - indent)) {
      lines_.push_back(std::exchange(start, {}).fit(indent).add(piece));
    }
  }

  Lines take() { return std::move(lines_); }

 private:
  int width_;
  Lines lines_;
};

std::string out_of(Figure part, Figure whole, std::string_view unit) {
  return views::measure(part, unit) + (whole ? " of " + views::measure(whole, unit) : "");
}

void describe(Sheet& sheet, const Incident& incident, Instant now) {
  sheet.heading("Incident " + name_of(incident));
  sheet.entry("severity", fmt::format("{}, for {}", to_string(incident.severity), age(now - incident.since)),
              ink_of(incident.severity));
  sheet.entry("evidence", incident.evidence);
  sheet.entry("advice", incident.advice, Ink::kStrong);
  sheet.entry("clears", incident.clears);
}

void describe(Sheet& sheet, const History& history, const Device& device, const Tenant& tenant) {
  sheet.heading("Holder");
  for (const Field field : kRunFields) sheet.entry(to_string(field), value_of(tenant.run, field));
  sheet.entry("share", share_of(tenant) + (tenant.is_scheduled() ? ", from " + tenant.source : ""));
  sheet.entry("held for", tenant.since ? age(history.now().time - to_instant(*tenant.since)) : "");
  const Phrase activity = activity_of(history, device, tenant);
  sheet.entry("use", use_of(tenant.utilization_ratio, tenant.estimated) + ", " + activity.text, activity.ink);
  sheet.entry("memory",
              tenant.has_process == false ? "none: it has no process here" : views::size(tenant.memory_bytes));
}

void describe(Sheet& sheet, const Process& process, const Snapshot& snapshot) {
  sheet.heading(fmt::format("Process {}", process.pid));
  sheet.entry("name", views::name_or_unknown(process.name));
  if (process.role == Process::Role::kUnattributed) sheet.entry("unattributed", snapshot.blindness, Ink::kWarning);
  sheet.entry("unix user", process.unix_user);
  for (const Field field : kOwnerFields) sheet.entry(to_string(field), value_of(process.owner, field));
  sheet.entry("age", process.started ? age(snapshot.time - *process.started) : "");
  sheet.entry("use", use_of(process.utilization_ratio, process.estimated));
  sheet.entry("memory", views::size(process.memory_bytes));
}

void describe(Sheet& sheet, const Device& device, Instant now) {
  const Readings& readings = device.readings;
  const Telemetry& telemetry = device.telemetry;
  const Phrase state = state_of(device, now);
  sheet.heading("Device " + views::device_label(device.info));
  sheet.entry("model", views::name_or_unknown(device.info.model) + " " + device.info.profile);
  sheet.entry("uuid", device.info.uuid);
  sheet.entry("bus", device.info.pci_bus_id);
  sheet.entry("driver", device.facts.driver_version);
  sheet.entry("state", state.text, state.ink);
  sheet.entry("throttled", readings.throttled == true ? "its clocks are held down by heat or power" : "");
  sheet.entry("use", views::percent(readings.utilization_ratio) +
                         (device.unmeasured_because.empty() ? "" : ": " + device.unmeasured_because));
  sheet.entry("memory", memory_of(device) + (device.info.unified_memory ? "; " + views::headroom_of(device) : ""));
  if (device.info.is_slice()) return;
  sheet.entry("power", out_of(readings.power_watts, telemetry.power_limit_watts, "W"));
  sheet.entry("heat", views::measure(readings.temperature_celsius, "C") +
                          (telemetry.fan_ratio ? ", fan at " + views::percent(telemetry.fan_ratio) : ""));
  sheet.entry("clock", out_of(telemetry.sm_clock_mhz, device.facts.max_sm_clock_mhz, "MHz"));
  if (telemetry.pcie_generation && telemetry.pcie_width) {
    sheet.entry("PCIe", fmt::format("Gen{:.0f} x{:.0f}", *telemetry.pcie_generation, *telemetry.pcie_width));
  }
}

}  // namespace

Lines help_page(int width) {
  Sheet sheet(width);
  sheet.heading("Keys");
  sheet.entry("Tab, 1-4", "Go to the devices, holders, processes or incidents");
  sheet.entry("Up, Down, k, j", "Select a row; also PgUp, PgDn, Home and End");
  sheet.entry("Enter", "Show all of the selected row, with its device's graphs");
  sheet.entry("Left, Right, s", "Sort by another column; r reverses the order");
  sheet.entry("/", "Keep the rows that have all the words you type; Esc clears");
  sheet.entry("g", "Graph the use, memory, power or heat of every device");
  sheet.entry("p, Space", "Pause the screen; the history goes on");
  sheet.entry("?, F1", "This help");
  sheet.entry("q, Ctrl-C", "Quit");
  sheet.heading("Words");
  sheet.entry("idle 5m", "The holder has used under 5% of its share for that long");
  sheet.entry("idle 5m+", "The same, and it was idle when top first measured it");
  sheet.entry("unmeasured", "Its use is unknown, so it is neither busy nor idle");
  sheet.entry("guest", "It is on a device of which it holds no share");
  sheet.entry("silent, lost", "The device has stopped answering, or is off the bus");
  sheet.entry("N/A", "Unknown. In a graph that is a gap, and 0 is the lowest bar");
  sheet.entry("~40%", "The driver gives no use by process, so it is split by memory");
  return sheet.take();
}

Lines details_page(const History& history, const Subject& subject, Size size) {
  const Device& device = *subject.device;
  const Instant now = history.now().time;
  Sheet sheet(size.width);
  if (subject.incident != nullptr) {
    describe(sheet, *subject.incident, now);
  } else if (subject.tenant != nullptr) {
    describe(sheet, history, device, *subject.tenant);
  } else if (subject.process != nullptr) {
    describe(sheet, *subject.process, history.now());
  } else {
    describe(sheet, device, now);
    for (const Incident& incident : device.incidents) describe(sheet, incident, now);
  }
  Lines lines = sheet.take();
  const int height = std::clamp(size.height - static_cast<int>(lines.size()), kSmallestPageGraphs, kTallestPageGraphs);
  append(lines, graphs_of_device(history, device, {size.width, height}));
  return lines;
}

}  // namespace gauger::top
