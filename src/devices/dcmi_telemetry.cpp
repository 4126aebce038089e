#include "devices/dcmi_telemetry.h"

#include <algorithm>
#include <array>
#include <set>

namespace gauger::devices::dcmi {
namespace {

// The driver leaves a clock or a sensor that a chip lacks at 0.
Figure if_positive(double value) { return value > 0 ? Figure(value) : std::nullopt; }

void read_ecc(Line& line, MemoryKind kind, Telemetry& telemetry) {
  EccInfo ecc{};
  const int code =
      line.ask(kind == kHbm ? "HBM ECC" : "DDR ECC", [&] { return line.api().ecc(line.address(), kind, &ecc); });
  if (code != kSuccess || ecc.enabled == 0) return;
  telemetry.ecc_single_volatile = ecc.current.single_bit;
  telemetry.ecc_double_volatile = ecc.current.double_bit;
  telemetry.ecc_single_lifetime = ecc.lifetime.single_bit;
  telemetry.ecc_double_lifetime = ecc.lifetime.double_bit;
  telemetry.retired_pages_single = ecc.isolated_pages.single_bit;
  telemetry.retired_pages_double = ecc.isolated_pages.double_bit;
  // An older driver does not write these, so 0 says nothing.
  if (ecc.pages_to_isolate.single_bit > 0 || ecc.pages_to_isolate.double_bit > 0) telemetry.retirement_pending = 1;
}

// A confused driver says that more is used, or available, than there is.
void set_memory(DeviceSample& chip, std::uint64_t total_mib, std::uint64_t used_mib) {
  chip.readings.memory_total_bytes = total_mib * kMebibyte;
  if (used_mib > total_mib) return;
  chip.readings.memory_used_bytes = used_mib * kMebibyte;
  chip.telemetry.memory_free_bytes = (total_mib - used_mib) * kMebibyte;
}

bool read_hbm(Line& line, DeviceSample& chip) {
  const auto hbm = line.get("HBM", line.api().hbm);
  if (!hbm || hbm->size_mib == 0) return false;
  set_memory(chip, hbm->size_mib, hbm->used_mib);
  chip.telemetry.memory_clock_mhz = if_positive(hbm->frequency_mhz);
  chip.telemetry.memory_temperature_celsius = if_positive(hbm->celsius);
  chip.telemetry.memory_busy_ratio = ratio_of_percent(hbm->bandwidth_percent);
  read_ecc(line, kHbm, chip.telemetry);
  return true;
}

void read_ddr(Line& line, DeviceSample& chip) {
  const Address& at = line.address();
  DdrInfo ddr{};
  if (line.ask("DDR", [&] { return line.api().ddr(at.card, at.chip, &ddr); }) != kSuccess || ddr.size_mib == 0) return;
  set_memory(chip, ddr.size_mib, ddr.size_mib - ddr.available_mib);
  chip.telemetry.memory_clock_mhz = if_positive(ddr.frequency_mhz);
  unsigned percent = 0;
  if (line.ask("DDR bandwidth", [&] { return line.api().utilization(at, kDdrBandwidth, &percent); }) == kSuccess) {
    chip.telemetry.memory_busy_ratio = ratio_of_percent(percent);
  }
  read_ecc(line, kDdr, chip.telemetry);
}

}  // namespace

void read_memory(Line& line, bool may_be_ddr, DeviceSample& chip) {
  if (!read_hbm(line, chip) && may_be_ddr) read_ddr(line, chip);
}

Figure read_clock(Line& line, Frequency which) {
  unsigned mhz = 0;
  const int code = line.ask(which == kAiCoreNow ? "clock" : "rated clock",
                            [&] { return line.api().frequency(line.address(), which, &mhz); });
  return code == kSuccess ? if_positive(mhz) : std::nullopt;
}

std::vector<unsigned> read_error_codes(Line& line) {
  std::array<unsigned, kMostErrorCodes> codes{};
  int count = 0;
  const auto list = [&] { return line.api().error_codes(line.address(), &count, codes.data(), kMostErrorCodes); };
  if (line.ask("error codes", list) != kSuccess) return {};
  const std::set<unsigned> each_once(codes.begin(), codes.begin() + std::clamp(count, 0, kMostErrorCodes));
  return {each_once.begin(), each_once.end()};
}

}  // namespace gauger::devices::dcmi
