#include "devices/dcmi_vnpu.h"

#include <cmath>
#include <span>

namespace gauger::devices::dcmi {
namespace {

template <class Answer>
int query(const Line& line, VnpuQuery what, Answer& answer) {
  unsigned size = sizeof answer;
  return line.api().info(line.address(), kVnpuCommand, what, &answer, &size);
}

void add_activity(Line& line, unsigned id, DeviceSample& vnpu) {
  VnpuInfo activity{.id = id};
  if (line.ask("vNPU activity", [&] { return query(line, kVnpuActivity, activity); }) != kSuccess) return;
  const ComputingResource& use = activity.computing;
  Readings& readings = vnpu.readings;
  readings.utilization_ratio = ratio_of_percent(use.utilization_percent);
  if (use.memory_total_kib > 0 && use.memory_free_kib <= use.memory_total_kib) {
    readings.memory_total_bytes = use.memory_total_kib * kKibibyte;
    readings.memory_used_bytes = (use.memory_total_kib - use.memory_free_kib) * kKibibyte;
    vnpu.telemetry.memory_free_bytes = use.memory_free_kib * kKibibyte;
  }
}

// A chip that cannot have any has none.
std::optional<VnpuList> list_vnpus(Line& line) {
  VnpuList list{};
  const int code = line.ask("vNPUs", [&] { return query(line, kListVnpus, list); });
  if (is_unsupported(code)) return VnpuList{};
  if (code != kSuccess || list.count > std::size(list.ids)) return std::nullopt;
  return list;
}

}  // namespace

std::optional<std::vector<VnpuInfo>> read_idle_vnpus(Line& line) {
  const auto list = list_vnpus(line);
  if (!list) return std::nullopt;
  std::vector<VnpuInfo> idle;
  for (const unsigned id : std::span(list->ids, list->count)) {
    VnpuInfo vnpu{.id = id};
    if (!line.ok(query(line, kDescribeVnpu, vnpu))) return std::nullopt;
    if (vnpu.is_container_used == 0) idle.push_back(vnpu);
  }
  return idle;
}

std::optional<std::vector<DeviceSample>> read_vnpus(Line& line, const DeviceInfo& chip) {
  const auto list = list_vnpus(line);
  if (!list) return std::nullopt;
  std::vector<DeviceSample> samples;
  for (const unsigned id : std::span(list->ids, list->count)) {
    VnpuInfo vnpu{.id = id};
    if (!line.ok(query(line, kDescribeVnpu, vnpu))) return std::nullopt;
    const double fraction = static_cast<double>(vnpu.computing.ai_cores) / list->computing.ai_cores;
    if (std::isnan(fraction) || fraction <= 0 || fraction > 1) return std::nullopt;
    // A vNPU has no UUID, and its id may come back with another size.
    const std::string profile = text_in(vnpu.profile);
    DeviceSample sample{.info = slice_of(chip, chip.uuid + "-vnpu" + std::to_string(id) + "-" + profile)};
    sample.info.fraction = static_cast<Share>(fraction * kWhole);
    sample.info.profile = profile;
    sample.info.instance = id;
    sample.readings.memory_total_bytes = vnpu.computing.memory_mib * kMebibyte;
    add_activity(line, id, sample);
    samples.push_back(std::move(sample));
  }
  return samples;
}

}  // namespace gauger::devices::dcmi
