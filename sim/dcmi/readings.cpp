#include "sim/dcmi/call.h"

namespace gauger::sim::dcmi {
namespace {

using Kind = Fault::Kind;

// The real library writes this many entries at most, whatever room there is.
constexpr std::size_t kMostListed = 64;
constexpr std::uint64_t kDdrOf910AMebibytes = 15'000;

std::uint64_t used_mebibytes(const Call& call) {
  return (call.scene.memory_used(*call.device, nullptr) + call.device->reserved_bytes) / kMebibyte;
}

int deciwatts_of(const Call& call, bool whole_card) {
  double watts = 0;
  for (const Device* chip : call.scene.devices(Vendor::kAscend)) {
    if (whole_card ? chip->card == call.device->card : chip == call.device) watts += call.scene.watts(*chip);
  }
  return static_cast<int>(std::lround(watts * 10));
}

int give_health(const char* function, const Address& address, unsigned* level) {
  return answer(function, address, level, [](const Call& call, unsigned& out) {
    if (const Fault* fault = call.suffers(Kind::kHealth)) out = static_cast<unsigned>(fault->code);
    return kOk;
  });
}

int give_hbm(const char* function, const Address& address, HbmInfo* info) {
  return answer(function, address, info, [](const Call& call, HbmInfo& out) {
    if (!has_hbm(family_of(*call.device))) return call.scene.scenario->drivers.zero_hbm ? kOk : kNotSupported;
    out.memory_size = call.device->memory_bytes / kMebibyte;
    out.memory_usage = call.suffers(Kind::kBadMemory) ? out.memory_size + 1 : used_mebibytes(call);
    const Telemetry now = telemetry_of(call);
    out.freq = whole(now.memory_clock_mhz);
    out.temp = static_cast<int>(whole(now.memory_temperature_celsius));
    out.bandwidth_util_rate = percent_of(now.memory_busy_ratio.value_or(0));
    return kOk;
  });
}

int give_utilization(const char* function, const Address& address, int kind, unsigned* percent) {
  enum { kAiCore = 2, kDdrBandwidth = 5, kHbmBandwidth = 10, kVectorCore = 12 };
  return answer(function, address, percent, [&](const Call& call, unsigned& out) {
    if (kind == (has_hbm(family_of(*call.device)) ? kHbmBandwidth : kDdrBandwidth)) {
      out = percent_of(telemetry_of(call).memory_busy_ratio.value_or(0));
      return kOk;
    }
    if (kind != kAiCore && kind != kVectorCore) return kNotSupported;
    if (!call.suffers(Kind::kProfiling)) out = percent_of(call.scene.load(*call.device, nullptr));
    return kOk;
  });
}

int give_temperature(const char* function, const Address& address, int* celsius) {
  return answer(function, address, celsius, [](const Call& call, int& out) {
    out = static_cast<int>(std::lround(call.scene.celsius(*call.device)));
    return kOk;
  });
}

int give_power(const char* function, const Address& address, int* deciwatts) {
  return answer(function, address, deciwatts, [](const Call& call, int& out) {
    const Family family = family_of(*call.device);
    out = deciwatts_of(call, family == Family::k310P || family == Family::kA3);
    return kOk;
  });
}

// Every other call fails, as one does when a process ends in the middle of it.
bool flaky_list_fails(const Call& call) {
  if (!call.suffers(Kind::kFlakyList)) return false;
  const std::lock_guard lock(call.session->mutex);
  auto& just_failed = call.session->just_failed;
  return just_failed.erase(call.device->uuid) == 0 && just_failed.insert(call.device->uuid).second;
}

int give_processes(const char* function, const Address& address, ProcMemInfo* infos, int* count) {
  return answer(function, address, infos ? count : nullptr, [&](const Call& call, int& out) {
    if (flaky_list_fails(call)) return kIoctlFailed;
    for (const Life& life : call.scene.lives(*call.device, nullptr)) {
      if (std::cmp_less(out, kMostListed)) infos[out++] = {life.pid, life.memory_bytes};
    }
    return kOk;
  });
}

}  // namespace

int dcmi_get_device_memory_info_v3(int card, int chip, MemoryInfo* info) {
  return answer(__func__, {card, chip}, info, [](const Call& call, MemoryInfo& out) {
    const Family family = family_of(*call.device);
    if (has_hbm(family)) {
      out.memory_size = out.memory_available = kDdrOf910AMebibytes;
      return family == Family::k910A ? kOk : kNotSupported;
    }
    out.memory_size = call.device->memory_bytes / kMebibyte;
    out.freq = whole(telemetry_of(call).memory_clock_mhz);
    out.memory_available =
        call.suffers(Kind::kBadMemory) ? out.memory_size + 1 : out.memory_size - used_mebibytes(call);
    return kOk;
  });
}

int dcmi_mcu_get_power_info(int card, int* deciwatts) {
  return answer(__func__, {card, 0}, deciwatts, [](const Call& call, int& out) {
    out = deciwatts_of(call, true);
    return has_hbm(family_of(*call.device)) ? kNotSupported : kOk;
  });
}

int dcmi_get_device_health(int card, int chip, unsigned* level) { return give_health(__func__, {card, chip}, level); }

int dcmiv2_get_device_health(int id, unsigned* level) { return give_health(__func__, {.number = id}, level); }

int dcmi_get_device_hbm_info(int card, int chip, HbmInfo* info) { return give_hbm(__func__, {card, chip}, info); }

int dcmiv2_get_device_hbm_info(int id, HbmInfo* info) { return give_hbm(__func__, {.number = id}, info); }

int dcmi_get_device_utilization_rate(int card, int chip, int kind, unsigned* percent) {
  return give_utilization(__func__, {card, chip}, kind, percent);
}

int dcmiv2_get_device_utilization_rate(int id, int kind, unsigned* percent) {
  return give_utilization(__func__, {.number = id}, kind, percent);
}

int dcmi_get_device_temperature(int card, int chip, int* celsius) {
  return give_temperature(__func__, {card, chip}, celsius);
}

int dcmiv2_get_device_temperature(int id, int* celsius) { return give_temperature(__func__, {.number = id}, celsius); }

int dcmi_get_device_power_info(int card, int chip, int* deciwatts) {
  return give_power(__func__, {card, chip}, deciwatts);
}

int dcmiv2_get_device_power_info(int id, int* deciwatts) { return give_power(__func__, {.number = id}, deciwatts); }

int dcmi_get_device_resource_info(int card, int chip, ProcMemInfo* infos, int* count) {
  return give_processes(__func__, {card, chip}, infos, count);
}

int dcmiv2_get_device_proc_mem_info(int id, ProcMemInfo* infos, int* count) {
  return give_processes(__func__, {.number = id}, infos, count);
}

}  // namespace gauger::sim::dcmi
