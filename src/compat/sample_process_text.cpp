#include <fmt/format.h>

#include "compat/sample_lines.h"
#include "compat/sample_text.h"

namespace gauger::compat {
namespace {

// "21s", or "2s of 21s" if the device gave no readings for the rest.
std::string time_measured(const ProcessSummary& stay) {
  const std::chrono::seconds whole{stay.seen.length()};
  const std::chrono::seconds measured{static_cast<Seconds>(stay.figures.measured_seconds.value_or(kEndOfTime))};
  return (measured < whole ? format_duration(measured) + " of " : "") + format_duration(whole);
}

constexpr std::size_t kProcessColumn = 29;

void add_rule(Lines& lines, std::string_view title = "") { lines.verbatim(fmt::format("----------{:-<60}", title)); }

void add_performance(Lines& lines, const ProcessSummary& stay) {
  const ProcessFigures& figures = stay.figures;
  add_rule(lines, "Performance Stats");
  lines.number("Energy Consumed (Joules)", whole(figures.energy_joules));
  lines.number("Max GPU Memory Used (bytes)", stay.peak_memory_bytes);
  lines.number("Avg SM Clock (MHz)", whole(figures.sm_clock_mhz));
  lines.number("Avg Memory Clock (MHz)", whole(figures.memory_clock_mhz));
  lines.number("Avg SM Utilization (%)", whole_percent(figures.device_utilization_ratio));
  lines.number("Avg Memory Utilization (%)", whole_percent(figures.device_memory_busy_ratio));
  lines.number("Avg PCIe Rx Bandwidth (MB)", whole_megabytes(figures.pcie_rx_bytes_per_second));
  lines.number("Avg PCIe Tx Bandwidth (MB)", whole_megabytes(figures.pcie_tx_bytes_per_second));
}

void add_troubles(Lines& lines, const ProcessFigures& figures) {
  add_rule(lines, "Event Stats");
  lines.number("Single Bit ECC Errors", whole(figures.ecc_single_errors));
  lines.number("Double Bit ECC Errors", whole(figures.ecc_double_errors));
  lines.number("Critical XID Errors", whole(figures.xid_errors));
  add_rule(lines, "Slowdown Stats");
  lines.number("Due to - Power (%)", whole_percent(figures.power_slowdown_ratio));
  lines.number("       - Thermal (%)", whole_percent(figures.thermal_slowdown_ratio));
  lines.number("       - Reliability (%)", whole_percent(figures.reliability_slowdown_ratio));
  lines.number("       - Board Limit (%)", whole_percent(figures.board_limit_slowdown_ratio));
  lines.number("       - Low Utilization (%)", whole_percent(figures.low_utilization_slowdown_ratio));
  lines.number("       - Sync Boost (%)", whole_percent(figures.sync_boost_slowdown_ratio));
}

void add_accounting(Lines& lines, const Snapshot& snapshot, const ProcessSummary& stay, const settings::Zone& zone) {
  add_rule(lines, "Accounting");
  lines.text("Owner", owner_text(stay.owner));
  lines.text("Device", stay.device_uuid);
  lines.text("Launched", stay.born ? time_text(*stay.born, zone) : "");
  lines.text("Measured Over", fmt::format("{}, until {}", time_measured(stay), time_text(stay.seen.to, zone)));
  if (stay.estimated) lines.text("Estimated", "its part of the device's use was judged from memory");
  lines.mark_if_simulated(snapshot);
}

}  // namespace

std::string process_text(const Snapshot& snapshot, const std::vector<ProcessSummary>& stays,
                         const settings::Zone& zone) {
  Lines lines(kProcessColumn);
  for (const ProcessSummary& stay : stays) {
    add_rule(lines);
    lines.number("GPU ID", recorded_id(snapshot, stay.device_uuid, stay.device_index));
    add_rule(lines, "Execution Stats");
    lines.number("PID", stay.pid);
    lines.text("Name", stay.name);
    lines.text("Start Time", time_text(stay.seen.from, zone));
    lines.text("End Time", stay.running ? "Running" : time_text(stay.seen.to, zone));
    add_performance(lines, stay);
    add_troubles(lines, stay.figures);
    add_rule(lines, "Process Utilization");
    lines.decimal("Avg SM Utilization (%)", fine_percent(stay.figures.utilization_ratio));
    lines.decimal("Avg Memory Utilization (%)", fine_percent(stay.figures.memory_busy_ratio));
    add_accounting(lines, snapshot, stay, zone);
    add_rule(lines);
  }
  return lines.finish();
}

}  // namespace gauger::compat
