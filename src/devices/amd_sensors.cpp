#include "devices/amd_sensors.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/file.h"
#include "base/folder.h"
#include "devices/sysfs.h"

namespace gauger::devices::amd {
namespace {

namespace fs = std::filesystem;

constexpr double kMicro = 1e6;
constexpr std::size_t kLongestMetrics = 65'536;

bool is_there(const fs::path& file) { return ::access(file.c_str(), F_OK) == 0; }

// As in `temp2`; empty if no channel of that kind has the label.
std::string channel_labelled(const fs::path& hwmon, const std::string& kind, std::string_view label) {
  for (const char number : {'1', '2', '3'}) {
    if (read_attribute(hwmon / (kind + number + "_label")) == label) return kind + number;
  }
  return {};
}

// A level is written as `1: 2100Mhz *`.
Figure highest_level(std::string_view levels) {
  Figure highest;
  const std::string lower = to_lower(levels);
  for (const auto line : split(lower, '\n')) {
    const auto clock = line.substr(line.find(':') + 1);
    const auto mhz = parse_number<unsigned>(trim(clock.substr(0, clock.find("mhz"))));
    if (mhz > 0U) highest = std::max<Figure>(highest, mhz);
  }
  return highest;
}

Figure ratio_of(Figure part, Figure whole) {
  return part && whole > 0 && part <= whole ? Figure(*part / *whole) : std::nullopt;
}

}  // namespace

Sensors::Sensors(fs::path device, ErrorCount& errors) : device_(std::move(device)), errors_(&errors) {
  const auto monitors = names_in(device_ / "hwmon");
  if (monitors.empty()) return;
  hwmon_ = device_ / "hwmon" / monitors.front();
  // The voltage of a northbridge.
  is_apu_ = is_there(hwmon_ / "in1_input");
  core_heat_ = channel_labelled(hwmon_, "temp", "edge");
  // An MI300 has no sensor at its edge, and an old card has one sensor and no label.
  if (core_heat_.empty()) core_heat_ = channel_labelled(hwmon_, "temp", "junction");
  if (core_heat_.empty() && !is_there(hwmon_ / "temp1_label")) core_heat_ = "temp1";
  memory_heat_ = channel_labelled(hwmon_, "temp", "mem");
  core_clock_ = channel_labelled(hwmon_, "freq", "sclk");
  memory_clock_ = channel_labelled(hwmon_, "freq", "mclk");
  if (!core_heat_.empty()) critical_celsius_ = number(hwmon_ / (core_heat_ + "_crit"), 1000);
}

std::optional<std::string> Sensors::text(const fs::path& file) const {
  auto content = read_attribute(file);
  // The driver answers with the last two for a sensor that this card lacks.
  if (!content && errno != ENOENT && errno != EOPNOTSUPP && errno != EINVAL) ++*errors_;
  return content;
}

Figure Sensors::number(const fs::path& file, double per_unit) const {
  const auto content = text(file);
  if (!content) return std::nullopt;
  const auto value = parse_number<std::int64_t>(*content);
  if (value >= 0) return static_cast<double>(*value) / per_unit;
  ++*errors_;
  return std::nullopt;
}

bool Sensors::is_asleep() const { return read_attribute(device_ / "power/runtime_status") == "suspended"; }

Figure Sensors::memory(const std::string& which) const {
  const Figure own = number(device_ / ("mem_info_vram_" + which));
  const Figure borrowed = is_apu_ ? number(device_ / ("mem_info_gtt_" + which)) : 0;
  return own && borrowed ? Figure(*own + *borrowed) : std::nullopt;
}

void Sensors::read_memory(DeviceSample& card) const {
  const Figure total = memory("total");
  const Figure used = memory("used");
  if (total > 0) card.readings.memory_total_bytes = total;
  if (used && !(total && used > total)) card.readings.memory_used_bytes = used;
  if (used && total > 0 && used <= total) card.telemetry.memory_free_bytes = *total - *used;
  card.telemetry.bar1_used_bytes = number(device_ / "mem_info_vis_vram_used");
}

Figure Sensors::celsius(const std::string& channel) const {
  // A sensor that cannot be read may give all ones, in any width.
  constexpr double kHottest = 200;
  const Figure degrees = channel.empty() ? std::nullopt : number(hwmon_ / (channel + "_input"), 1000);
  return degrees <= kHottest ? degrees : std::nullopt;
}

Figure Sensors::fan_ratio() const {
  if (const Figure duty = number(hwmon_ / "pwm1")) return ratio_of(duty, 255);
  const Figure turns = number(hwmon_ / "fan1_input");
  return turns ? ratio_of(turns, number(hwmon_ / "fan1_max")) : std::nullopt;
}

void Sensors::read_activity(DeviceSample& card) const {
  Readings& readings = card.readings;
  Telemetry& telemetry = card.telemetry;
  readings.utilization_ratio = ratio_of(number(device_ / "gpu_busy_percent"), 100);
  telemetry.memory_busy_ratio = ratio_of(number(device_ / "mem_busy_percent"), 100);
  telemetry.pcie_replays = number(device_ / "pcie_replay_count");
  readings.energy_millijoules =
      parse_energy_millijoules(try_read_file(device_ / "gpu_metrics", kLongestMetrics).value_or(""));
  if (hwmon_.empty()) return;

  readings.temperature_celsius = celsius(core_heat_);
  telemetry.memory_temperature_celsius = celsius(memory_heat_);
  // Below that, it may still be held down by its power cap.
  if (critical_celsius_ > 0 && readings.temperature_celsius >= critical_celsius_) readings.throttled = true;
  readings.power_watts = number(hwmon_ / "power1_average", kMicro);
  if (!readings.power_watts) readings.power_watts = number(hwmon_ / "power1_input", kMicro);
  if (const Figure cap = number(hwmon_ / "power1_cap", kMicro); cap > 0) telemetry.power_limit_watts = cap;
  if (!core_clock_.empty()) telemetry.sm_clock_mhz = number(hwmon_ / (core_clock_ + "_input"), kMicro);
  if (!memory_clock_.empty()) telemetry.memory_clock_mhz = number(hwmon_ / (memory_clock_ + "_input"), kMicro);
  telemetry.fan_ratio = fan_ratio();
}

void Sensors::read_facts(Facts& facts) const {
  facts.serial = valid_utf8(text(device_ / "serial_number").value_or(""));
  facts.vbios_version = valid_utf8(text(device_ / "vbios_version").value_or(""));
  facts.max_sm_clock_mhz = highest_level(text(device_ / "pp_dpm_sclk").value_or(""));
  facts.max_memory_clock_mhz = highest_level(text(device_ / "pp_dpm_mclk").value_or(""));
  if (const Figure visible = number(device_ / "mem_info_vis_vram_total"); visible > 0) facts.bar1_total_bytes = visible;
  if (hwmon_.empty()) return;
  if (const Figure cap = number(hwmon_ / "power1_cap_default", kMicro); cap > 0) facts.default_power_limit_watts = cap;
}

std::pair<Figure, Figure> Sensors::read_ecc() const {
  Figure corrected;
  Figure uncorrected;
  for (const std::string& name : names_in(device_ / "ras")) {
    // These two count a link's errors.
    if (!name.ends_with("_err_count") || name.starts_with("pcie_bif") || name.starts_with("xgmi")) continue;
    const std::string counts = text(device_ / "ras" / name).value_or("");
    const auto ce = parse_number<std::uint64_t>(value_in(counts, "ce", ':'));
    const auto ue = parse_number<std::uint64_t>(value_in(counts, "ue", ':'));
    // A sum without one part would seem to fall, and then to rise.
    if (!ce || !ue) return {};
    corrected = corrected.value_or(0) + static_cast<double>(*ce);
    uncorrected = uncorrected.value_or(0) + static_cast<double>(*ue);
  }
  return {corrected, uncorrected};
}

bool Sensors::has_traffic() const { return is_there(device_ / "pcie_bw"); }

std::pair<Figure, Figure> Sensors::measure_traffic() const {
  const std::string line = text(device_ / "pcie_bw").value_or("");
  const auto words = split(line, ' ');
  if (words.size() != 3) return {};
  const auto bytes = [payload = parse_number<unsigned>(words[2])](std::string_view packets) {
    const auto count = parse_number<std::int64_t>(packets);
    return count >= 0 && payload > 0U ? Figure(static_cast<double>(*count) * *payload) : std::nullopt;
  };
  return {bytes(words[0]), bytes(words[1])};
}

// The table begins with its size in two bytes, and the two numbers of its version. The counter is in 2^-16 J.
std::optional<std::uint64_t> parse_energy_millijoules(std::string_view metrics) {
  if (metrics.size() < 4 || metrics[2] != 1 || (metrics[3] != 4 && metrics[3] != 5)) return std::nullopt;
  const std::size_t offset = metrics[3] == 4 ? 24 : 88;
  std::uint64_t count = 0;
  if (metrics.size() < offset + sizeof count) return std::nullopt;
  std::memcpy(&count, metrics.data() + offset, sizeof count);
  if (count == 0 || count == UINT64_MAX) return std::nullopt;
  return prorate(count, 1000, 1 << 16);
}

}  // namespace gauger::devices::amd
