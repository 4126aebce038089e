#include "devices/dcmi_chip.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <span>

#include "devices/dcmi_telemetry.h"
#include "devices/dcmi_vnpu.h"

namespace gauger::devices::dcmi {
namespace {

// The driver is not told how much room there is. Those that we know write 64 entries at most.
constexpr int kProcessRoom = 1024;

// The spelling that HAMi and npu-exporter use.
std::string uuid_of(const DieId& die) {
  char text[48];
  const auto& word = die.words;
  std::snprintf(text, sizeof text, "%08X-%08X-%08X-%08X-%08X", word[0], word[1], word[2], word[3], word[4]);
  return text;
}

std::string bus_id_of(const PcieInfo& pcie) {
  char text[48];
  std::snprintf(text, sizeof text, "%04X:%02X:%02X.%X", pcie.domain, pcie.bus, pcie.device, pcie.function);
  return text;
}

std::string model_of(const std::string& name) {
  constexpr std::string_view kBrand = "Ascend";
  if (name == "Ascend910") return "Ascend 910C";
  return "Ascend " + name.substr(name.starts_with(kBrand) ? kBrand.size() : 0);
}

std::string key_of(const Address& at) { return std::to_string(at.card) + "/" + std::to_string(at.chip); }

Health health_of(unsigned level) {
  constexpr std::array kLevels{Health::kHealthy, Health::kWarning, Health::kFailure, Health::kFailure};
  return level < kLevels.size() ? kLevels[level] : Health::kUnknown;
}

bool has_dropped(int health_code, unsigned level) {
  return health_code == kNotReady || health_code == kNoSuchDevice ||
         (health_code == kSuccess && level == kHealthAbsent);
}

}  // namespace

Chip::Chip(std::shared_ptr<Context> context, Address address, int chips_on_card, int position)
    : line_(std::move(context), address), chips_on_card_(chips_on_card), info_(unidentified("ascend", position)) {}

void Chip::identify(Duration now) {
  Duration next = now + Line::kRest;
  // Each family refuses some kinds of die. Only a refusal may lead on to the next, or the identity would waver.
  for (const Die kind : {kVDie, kDDie, kNDie}) {
    DieId die{};
    const int code = line_.api().die(address(), kind, &die);
    if (is_unsupported(code) || code == kInvalidParameter) continue;
    if (!line_.ok(code)) return;
    info_.uuid = uuid_of(die);
    next = Duration::max();
    break;
  }
  identified_ = true;
  next_identification_ = next;
  next_description_ = now;
}

void Chip::describe() {
  const Api& api = line_.api();
  const Address& at = address();
  ChipInfo chip{};
  if (line_.ok(api.chip_info(at, &chip)) || (!at.v2 && line_.ok(api.old_chip_info(at.card, at.chip, &chip)))) {
    name_ = text_in(chip.name);
    info_.model = model_of(name_);
  }
  int logic_id = at.card;
  if (at.v2 || line_.ok(api.logic_id(&logic_id, at.card, at.chip))) {
    info_.index = logic_id;
    unsigned physical_id = 0;
    if (line_.ok((at.v2 ? api.v2_physical_id : api.physical_id)(logic_id, &physical_id))) info_.minor = physical_id;
  }
  if (const auto pcie = line_.get("PCIe", api.pcie)) info_.pci_bus_id = bus_id_of(*pcie);
}

void Chip::locate() {
  Context& context = line_.context();
  pci_ = PciDevice(context.sys_root, info_.pci_bus_id);
  PciPlace place = pci_.place();
  place.board = address().card;
  context.places.put(key_of(address()), info_.uuid, std::move(place));
}

Facts Chip::read_facts(Duration now) {
  if (!rated_clock_mhz_ && now >= next_rating_) {
    rated_clock_mhz_ = read_clock(line_, kAiCoreRated);
    next_rating_ = now + kRetryPause;
  }
  Facts facts{
      .driver_version = line_.context().driver_version, .brand = "Ascend", .max_sm_clock_mhz = rated_clock_mhz_};
  pci_.add_facts(facts);
  facts.links = line_.context().places.links_of(key_of(address()));
  return facts;
}

// A 310P and an A3 know only the card's power, so each chip gets an equal part of it.
void Chip::read_power(DeviceSample& chip) {
  const Api& api = line_.api();
  const Address& at = address();
  const bool is_310p = name_.starts_with("310P") || name_.starts_with("I2");
  const bool per_card = is_310p || (chips_on_card_ > 1 && !name_.starts_with("310"));
  int deciwatts = 0;
  int code = is_310p ? line_.ask("card power", [&] { return api.card_power(at.card, &deciwatts); }) : kNotSupported;
  if (is_unsupported(code)) {
    code = line_.ask("power", [&] { return api.power({at.card, per_card ? 0 : at.chip, at.v2}, &deciwatts); });
  }
  chip.symptoms.power_unreadable = code != kSuccess && !is_unsupported(code);
  if (code == kSuccess && deciwatts >= 0)
    chip.readings.power_watts = deciwatts / 10.0 / (per_card ? chips_on_card_ : 1);
}

std::optional<std::vector<ProcessReading>> Chip::read_processes() {
  std::array<ProcessMemory, kProcessRoom> entries{};
  int count = 0;
  const auto list = [&] { return line_.api().processes(address(), entries.data(), &count); };
  // A process that ends while the library goes through them fails the whole call.
  const int code = line_.ask("processes", [&] {
    const int first = list();
    return first == kSuccess || is_unsupported(first) ? first : list();
  });
  if (code != kSuccess || count < 0 || count > kProcessRoom) return std::nullopt;

  const std::span listed(entries.data(), static_cast<std::size_t>(count));
  std::ranges::sort(listed, {}, &ProcessMemory::pid);
  std::vector<ProcessReading> processes;
  for (const auto& [pid, bytes] : listed) {
    if (processes.empty() || processes.back().pid != pid) processes.push_back({.pid = pid, .memory_bytes = bytes});
  }
  return processes;
}

// If the driver fails to list the vNPUs, those last seen stay, without readings.
std::vector<DeviceSample> Chip::read_slices() {
  auto samples = read_vnpus(line_, info_);
  if (samples) {
    vnpus_.clear();
    for (const auto& vnpu : *samples) vnpus_.push_back(vnpu.info);
  } else {
    samples.emplace();
    for (const auto& info : vnpus_) samples->push_back({.info = info});
  }
  return *std::move(samples);
}

bool Chip::get_acquainted(Duration now) {
  line_.set_time(now);
  if (!identified_ || now >= next_identification_) identify(now);
  fails_to_identify_ = !identified_;
  if (!identified_ || now < next_description_) return false;
  describe();
  next_description_ = !name_.empty() && info_.minor ? Duration::max() : now + kRetryPause;
  return true;
}

std::optional<unsigned> Chip::read_alarm_level(Duration now) {
  get_acquainted(now);
  unsigned level = 0;
  const int code = line_.ask("health", [&] { return line_.api().health(address(), &level); });
  if (has_dropped(code, level)) identified_ = false;
  return identified_ && code == kSuccess ? std::optional(level) : std::nullopt;
}

std::vector<DeviceSample> Chip::read(const Moment& now, const Introduce& introduce) {
  const Api& api = line_.api();
  if (get_acquainted(now.uptime)) {
    locate();
    introduce(info_);
  }

  unsigned level = 0;
  const int health_code = line_.ask("health", [&] { return api.health(address(), &level); });
  if (has_dropped(health_code, level)) {
    // The chip that comes back at this address may be another.
    identified_ = false;
    listed_ = true;
    auto samples = without_readings(info_, vnpus_, Health::kFailure);
    samples.front().facts = facts_;
    samples.front().symptoms.lost = true;
    return samples;
  }
  // A passing error must neither drop a known chip nor leave one in the books that never was.
  if (!identified_) return listed_ ? without_readings(info_, vnpus_, Health::kUnknown) : std::vector<DeviceSample>{};

  facts_ = read_facts(now.uptime);
  DeviceSample chip{.info = info_, .processes = read_processes(), .facts = facts_};
  // The chips after this one have not said where they are yet.
  chip.warming_up = !listed_ && line_.context().places.size() < line_.context().chip_count;
  listed_ = true;
  Readings& readings = chip.readings;
  // A 910A has DDR too, which is not the memory that jobs use.
  read_memory(line_, !address().v2 && !name_.starts_with("910"), chip);
  unsigned percent = 0;
  if (line_.ask("utilization", [&] { return api.utilization(address(), kAiCoreUtilization, &percent); }) == kSuccess) {
    readings.utilization_ratio = ratio_of_percent(percent);
  }
  read_power(chip);
  readings.temperature_celsius = line_.get("temperature", api.temperature);
  chip.telemetry.sm_clock_mhz = read_clock(line_, kAiCoreNow);
  pci_.add_link(now.uptime, chip.telemetry);
  if (health_code == kSuccess) readings.health = health_of(level);
  if (readings.health != Health::kUnknown) chip.symptoms.alarm_level = level;
  chip.symptoms.error_codes = read_error_codes(line_);

  auto samples = read_slices();
  for (auto& vnpu : samples) vnpu.readings.health = readings.health;
  samples.insert(samples.begin(), std::move(chip));
  return samples;
}

}  // namespace gauger::devices::dcmi
