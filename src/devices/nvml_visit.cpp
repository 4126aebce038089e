#include "devices/nvml_visit.h"

namespace gauger::devices::nvml {

bool is_unavailable(int code) {
  return code == kNotSupported || code == kFunctionNotFound || code == kArgumentVersionMismatch || code == kDeprecated;
}

bool Visit::ok(int code) {
  if (code == kSuccess) return true;
  if (is_unavailable(code) || code == kNoPermission || code == kNotFound || code == kNoData) return false;
  ++errors_;
  lost_ = lost_ || code == kGpuIsLost;
  if (code == kGpuIsLost || code == kResetRequired) complaint_ = Health::kFailure;
  if (code == kCorruptedInforom) complaint_ = std::max(complaint_, Health::kWarning);
  return false;
}

std::optional<std::string> Visit::text(const Function<Device, char*, unsigned>& function, Device device) {
  char buffer[kTextSize]{};
  return ok(function(device, buffer, kTextSize)) ? std::optional(text_in(buffer)) : std::nullopt;
}

int Visit::read_memory(Device device, Readings& readings) {
  const auto read = [&](const auto& function, auto memory) {
    const int code = function(device, &memory);
    if (ok(code)) {
      if (memory.total != kValueNotAvailable) readings.memory_total_bytes = memory.total;
      if (memory.used != kValueNotAvailable) readings.memory_used_bytes = memory.used;
    }
    return code;
  };
  // The older call counts the driver's own reserve as used, which makes an idle GPU look occupied.
  const int code = read(api_.memory_v2, MemoryV2{});
  return is_unavailable(code) && api_.memory ? read(api_.memory, Memory{}) : code;
}

}  // namespace gauger::devices::nvml
