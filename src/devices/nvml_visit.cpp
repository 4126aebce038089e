#include "devices/nvml_visit.h"

#include <algorithm>
#include <cmath>

namespace gauger::devices::nvml {
namespace {

bool has_gone(int code) {
  return code == kGpuIsLost || code == kInvalidArgument || code == kGpuNotFound || code == kUninitialized ||
         code == kDriverNotLoaded;
}

template <class Number>
Figure read_as(const FieldValue& field) {
  Number number{};
  std::memcpy(&number, field.value, sizeof number);
  if constexpr (std::is_floating_point_v<Number>) {
    return std::isfinite(number) ? Figure(number) : std::nullopt;
  } else {
    return is_known(number) ? Figure(number) : std::nullopt;
  }
}

}  // namespace

bool is_unavailable(int code) {
  return code == kNotSupported || code == kFunctionNotFound || code == kArgumentVersionMismatch || code == kDeprecated;
}

std::optional<int> Refusals::standing(const Question& question, Duration now) const {
  const auto found = refusals_.find(question);
  return found != refusals_.end() && now < found->second.until ? std::optional(found->second.code) : std::nullopt;
}

void Refusals::note(const Question& question, int code, Duration now) {
  if (!is_unavailable(code)) {
    refusals_.erase(question);
    return;
  }
  Refusal& refusal = refusals_[question];
  const Duration pause = std::clamp(4 * refusal.pause, kRetryPause, kLongestPause);
  refusal = {code, pause, now + pause};
}

bool Visit::ok(int code) {
  if (code == kSuccess) return true;
  if (is_unavailable(code) || code == kNoPermission || code == kNotFound || code == kNoData) return false;
  troubled_ = true;
  if (kind_ == Kind::kTick || !has_gone(code)) ++errors_;
  if (code == kGpuIsLost) symptoms_.lost = true;
  if (code == kResetRequired) symptoms_.reset_required = true;
  if (code == kCorruptedInforom) symptoms_.inforom_corrupt = true;
  return false;
}

Health Visit::complaint() const {
  if (symptoms_.lost || symptoms_.reset_required) return Health::kFailure;
  return symptoms_.inforom_corrupt ? Health::kWarning : Health::kUnknown;
}

std::optional<std::string> Visit::text(const Function<Device, char*, unsigned>& function, Device device) {
  char buffer[kTextSize]{};
  return ok(function(device, buffer, kTextSize)) ? std::optional(text_in(buffer)) : std::nullopt;
}

void Visit::read_fields(Device gpu, std::span<FieldValue> fields) {
  const auto question = [&](const FieldValue& field) {
    return Refusals::Question{&api_.field_values, static_cast<std::uint64_t>(field.field_id) << 32 | field.scope_id};
  };
  std::vector<FieldValue> batch;
  std::vector<FieldValue*> askers;
  for (FieldValue& field : fields) {
    field.nvml_return = refusals_.standing(question(field), now_.uptime).value_or(kNoData);
    if (field.nvml_return != kNoData) continue;
    batch.push_back(field);
    askers.push_back(&field);
  }
  if (batch.empty() || !ok(ask(api_.field_values, gpu, static_cast<int>(batch.size()), batch.data()))) return;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    FieldValue& field = *askers[i] = batch[i];
    // So answers a driver that is older than the field.
    if (field.nvml_return == kInvalidArgument) field.nvml_return = kNotSupported;
    refusals_.note(question(field), field.nvml_return, now_.uptime);
    ok(field.nvml_return);
  }
}

int Visit::read_memory(Device device, DeviceSample& sample) {
  const auto read = [&](const auto& function, auto memory) {
    const int code = ask(function, device, &memory);
    if (!ok(code)) return code;
    if (is_known(memory.total)) sample.readings.memory_total_bytes = memory.total;
    if (is_known(memory.used)) sample.readings.memory_used_bytes = memory.used;
    if (is_known(memory.free)) sample.telemetry.memory_free_bytes = memory.free;
    if constexpr (requires { memory.reserved; }) {
      if (is_known(memory.reserved)) sample.telemetry.memory_reserved_bytes = memory.reserved;
    }
    return code;
  };
  // The older call counts the driver's own reserve as used, which makes an idle GPU look occupied.
  const int code = read(api_.memory_v2, MemoryV2{});
  return is_unavailable(code) && api_.memory ? read(api_.memory, Memory{}) : code;
}

Figure figure_of(const FieldValue& field) {
  if (field.nvml_return != kSuccess) return std::nullopt;
  switch (field.value_type) {
    case ValueType::kDouble:
      return read_as<double>(field);
    case ValueType::kUnsignedInt:
      return read_as<unsigned>(field);
    case ValueType::kUnsignedLong:
      return read_as<unsigned long>(field);
    case ValueType::kUnsignedLongLong:
      return read_as<unsigned long long>(field);
    case ValueType::kSignedLongLong:
      return read_as<long long>(field);
    case ValueType::kSignedInt:
      return read_as<int>(field);
    case ValueType::kUnsignedShort:
      return read_as<unsigned short>(field);
  }
  return std::nullopt;
}

}  // namespace gauger::devices::nvml
