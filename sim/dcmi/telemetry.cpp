#include "sim/dcmi/call.h"

namespace gauger::sim::dcmi {
namespace {

constexpr unsigned kIdleMegahertz = 800;
constexpr unsigned kDdrMegahertz = 1200;
constexpr unsigned kHbmMegahertz = 1600;

unsigned rated_megahertz(Family family) {
  if (!has_hbm(family)) return 1080;
  return family == Family::k910A ? 1000 : 1800;
}

int give_error_codes(const char* function, const Address& address, int* count, unsigned* codes, unsigned length) {
  return answer(function, address, codes ? count : nullptr, [&](const Call& call, int& out) {
    const Fault* fault = call.suffers(Fault::Kind::kHealth);
    if (fault == nullptr) return kOk;
    if (fault->error_codes.size() > length) return kBadParameter;
    std::ranges::copy(fault->error_codes, codes);
    out = static_cast<int>(fault->error_codes.size());
    return kOk;
  });
}

int give_ecc(const char* function, const Address& address, int kind, EccInfo* info) {
  enum { kDdr = 0, kHbm = 2 };
  return answer(function, address, info, [&](const Call& call, EccInfo& out) {
    const Family family = family_of(*call.device);
    const bool has_it = (kind == kDdr && has_ddr(family)) || (kind == kHbm && has_hbm(family));
    if (!has_it) return kNotSupported;
    // The errors are in the chip's own memory, and none in a 910A's DDR.
    const Telemetry now = kind == kDdr && has_hbm(family) ? Telemetry{} : telemetry_of(call);
    out = {.enable_flag = 1,
           .single_bit_error_cnt = whole(now.ecc_single_volatile),
           .double_bit_error_cnt = whole(now.ecc_double_volatile),
           .total_single_bit_error_cnt = whole(now.ecc_single_lifetime),
           .total_double_bit_error_cnt = whole(now.ecc_double_lifetime),
           .single_bit_isolated_pages_cnt = whole(now.retired_pages_single),
           .double_bit_isolated_pages_cnt = whole(now.retired_pages_double)};
    return kOk;
  });
}

int give_frequency(const char* function, const Address& address, int kind, unsigned* megahertz) {
  enum { kDdr = 1, kHbm = 6, kAiCoreNow = 7, kAiCoreRated = 9 };
  return answer(function, address, megahertz, [&](const Call& call, unsigned& out) {
    const Family family = family_of(*call.device);
    if (kind == kAiCoreNow) {
      out = whole(telemetry_of(call).sm_clock_mhz);
    } else if (kind == kAiCoreRated) {
      out = rated_megahertz(family);
    } else if (kind == (has_hbm(family) ? kHbm : kDdr)) {
      out = whole(telemetry_of(call).memory_clock_mhz);
    } else if (kind == kDdr && has_ddr(family)) {
      out = kDdrMegahertz;
    } else {
      return kNotSupported;
    }
    return kOk;
  });
}

}  // namespace

Telemetry telemetry_of(const Call& call) {
  const Device& chip = *call.device;
  const Family family = family_of(chip);
  const double load = call.scene.load(chip, nullptr);
  return call.scene.with_counters(
      chip, {.sm_clock_mhz = load > 0 ? rated_megahertz(family) : kIdleMegahertz,
             .memory_clock_mhz = has_hbm(family) ? kHbmMegahertz : kDdrMegahertz,
             .memory_temperature_celsius = std::lerp(chip.idle_celsius + 4, chip.busy_celsius + 8, load),
             .memory_busy_ratio = load / 2});
}

int dcmi_get_device_errorcode_v2(int card, int chip, int* count, unsigned* codes, unsigned length) {
  return give_error_codes(__func__, {card, chip}, count, codes, length);
}

int dcmiv2_get_device_error_code_list(int id, int* count, unsigned* codes, unsigned length) {
  return give_error_codes(__func__, {.number = id}, count, codes, length);
}

int dcmi_get_device_ecc_info(int card, int chip, int kind, EccInfo* info) {
  return give_ecc(__func__, {card, chip}, kind, info);
}

int dcmiv2_get_device_ecc_info(int id, int kind, EccInfo* info) {
  return give_ecc(__func__, {.number = id}, kind, info);
}

int dcmi_get_device_frequency(int card, int chip, int kind, unsigned* megahertz) {
  return give_frequency(__func__, {card, chip}, kind, megahertz);
}

int dcmiv2_get_device_frequency(int id, int kind, unsigned* megahertz) {
  return give_frequency(__func__, {.number = id}, kind, megahertz);
}

}  // namespace gauger::sim::dcmi
