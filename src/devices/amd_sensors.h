#pragma once

#include <filesystem>

#include "devices/driver.h"

namespace gauger::devices::amd {

// A card's files in sysfs. One that fails or is garbled is counted in `errors`; one that the card lacks is not.
class Sensors {
 public:
  // Finds which files hold what.
  Sensors(std::filesystem::path device, ErrorCount& errors);

  // An APU's memory is a part of the host's that is set aside, and what it borrows of the rest (GTT).
  bool is_apu() const { return is_apu_; }
  // The driver has powered it down for lack of work, and to read a sensor would wake it.
  bool is_asleep() const;

  // The driver keeps these counts itself.
  void read_memory(DeviceSample& card) const;
  // The rest ask the card.
  void read_activity(DeviceSample& card) const;
  void read_facts(Facts& facts) const;
  // The corrected errors and then the uncorrected ones, since the driver started.
  std::pair<Figure, Figure> read_ecc() const;
  bool has_traffic() const;
  // Bytes a second, received and then sent, if every packet was full. It takes a second.
  std::pair<Figure, Figure> measure_traffic() const;

 private:
  std::optional<std::string> text(const std::filesystem::path& file) const;
  Figure number(const std::filesystem::path& file, double per_unit = 1) const;
  Figure memory(const std::string& which) const;
  Figure celsius(const std::string& channel) const;
  Figure fan_ratio() const;

  std::filesystem::path device_;
  ErrorCount* errors_;
  // Empty if there is none, as are the channels below.
  std::filesystem::path hwmon_;
  bool is_apu_ = false;
  std::string core_heat_, memory_heat_, core_clock_, memory_clock_;
  Figure critical_celsius_;
};

// From the file gpu_metrics, in those of its versions that state the counter's unit.
std::optional<std::uint64_t> parse_energy_millijoules(std::string_view metrics);

}  // namespace gauger::devices::amd
