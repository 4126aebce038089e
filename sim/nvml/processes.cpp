#include <cstring>

#include "sim/nvml/call.h"

namespace gauger::sim::nvml {
namespace {

using Kind = Fault::Kind;

// Each layout is the start of this one, which early R535 drivers wrote whole.
struct LongestInfo {
  ProcessInfoV2 info;
  unsigned long long protected_memory = 0;
};

LongestInfo info_of(const Call& call, const Life& life) {
  ProcessInfoV2 info{.pid = static_cast<unsigned>(life.pid),
                     .usedGpuMemory = call.suffers(Kind::kUnknownMemory) ? ~0ULL : life.memory_bytes,
                     .gpuInstanceId = kNoInstance,
                     .computeInstanceId = kNoInstance};
  if (const auto& place = life.process->place.slice) {
    const Slice& slice = call.device->slices[*place];
    info.gpuInstanceId = slice.instance;
    info.computeInstanceId = compute_instance_of(call.scene, *call.device, slice);
  }
  return {info};
}

template <class Info>
Return list(const char* function, ProcessList which, const Handle* handle, unsigned* count, Info* infos) {
  return answer(function, handle, Takes::kEither, count, [&](const Call& call) {
    if (lacks_privileges(call)) return kNoPermission;
    auto lives = call.scene.lives(*call.device, call.slice);
    std::erase_if(lives, [&](const Life& life) { return (life.process->lists & which) == 0; });
    const auto length = static_cast<unsigned>(lives.size());
    const unsigned capacity = std::exchange(*count, length);
    if (length > capacity) {
      // As if the rest were born just after this call.
      if (call.suffers(Kind::kGrowingList)) *count = std::max(capacity + 1, length / 3);
      return kInsufficientSize;
    }
    if (length > 0 && infos == nullptr) return kInvalidArgument;
    const bool longer =
        call.name.ends_with("_v3") && call.scene.scenario->drivers.process_layout == ProcessLayout::kEarlyR535;
    const std::size_t size = longer ? sizeof(LongestInfo) : sizeof(Info);
    for (std::size_t i = 0; i < lives.size(); ++i) {
      const LongestInfo info = info_of(call, lives[i]);
      std::memcpy(reinterpret_cast<char*>(infos) + i * size, &info, size);
    }
    return kSuccess;
  });
}

// One sample for each process at work, taken now. The work of MPS clients is not seen as theirs.
std::vector<ProcessUtilizationSample> samples_since(const Call& call, unsigned long long last_seen) {
  const unsigned long long now = std::chrono::microseconds(call.scene.wall().time_since_epoch()).count();
  const auto lives = call.scene.lives(*call.device, nullptr);
  double demand = 0;
  for (const Life& life : lives) demand += life.load;
  std::vector<ProcessUtilizationSample> samples;
  for (const Life& life : lives) {
    const unsigned percent = percent_of(life.load / std::max(demand, 1.0));
    if (now <= last_seen || percent == 0 || (life.process->lists & kMpsList) != 0) continue;
    samples.push_back(
        {.pid = static_cast<unsigned>(life.pid), .timeStamp = now, .smUtil = percent, .memUtil = percent / 2});
  }
  return samples;
}

Return unsupported(const Call& /*call*/) { return kNotSupported; }

}  // namespace

Return nvmlDeviceGetComputeRunningProcesses(const Handle* handle, unsigned* count, ProcessInfoV1* infos) {
  return list(__func__, kComputeList, handle, count, infos);
}

Return nvmlDeviceGetComputeRunningProcesses_v2(const Handle* handle, unsigned* count, ProcessInfoV2* infos) {
  return list(__func__, kComputeList, handle, count, infos);
}

Return nvmlDeviceGetComputeRunningProcesses_v3(const Handle* handle, unsigned* count, ProcessInfoV2* infos) {
  return list(__func__, kComputeList, handle, count, infos);
}

Return nvmlDeviceGetGraphicsRunningProcesses(const Handle* handle, unsigned* count, ProcessInfoV1* infos) {
  return list(__func__, kGraphicsList, handle, count, infos);
}

Return nvmlDeviceGetGraphicsRunningProcesses_v2(const Handle* handle, unsigned* count, ProcessInfoV2* infos) {
  return list(__func__, kGraphicsList, handle, count, infos);
}

Return nvmlDeviceGetGraphicsRunningProcesses_v3(const Handle* handle, unsigned* count, ProcessInfoV2* infos) {
  return list(__func__, kGraphicsList, handle, count, infos);
}

Return nvmlDeviceGetMPSComputeRunningProcesses(const Handle* handle, unsigned* count, ProcessInfoV1* infos) {
  return list(__func__, kMpsList, handle, count, infos);
}

Return nvmlDeviceGetMPSComputeRunningProcesses_v2(const Handle* handle, unsigned* count, ProcessInfoV2* infos) {
  return list(__func__, kMpsList, handle, count, infos);
}

Return nvmlDeviceGetMPSComputeRunningProcesses_v3(const Handle* handle, unsigned* count, ProcessInfoV2* infos) {
  return list(__func__, kMpsList, handle, count, infos);
}

Return nvmlDeviceGetProcessUtilization(const Handle* handle, ProcessUtilizationSample* samples, unsigned* count,
                                       unsigned long long last_seen) {
  return answer(__func__, handle, Takes::kGpu, count, [&](const Call& call) {
    if (in_mig_mode(call)) return kNotSupported;
    const auto found = samples_since(call, last_seen);
    if (found.empty()) return kNotFound;
    const unsigned capacity = std::exchange(*count, found.size());
    if (samples == nullptr || capacity < found.size()) return kInsufficientSize;
    std::ranges::copy(found, samples);
    return kSuccess;
  });
}

Return nvmlDeviceGetConfComputeMemSizeInfo(const Handle* handle, void* info) {
  return answer(__func__, handle, Takes::kGpu, info, unsupported);
}

Return nvmlDeviceGetRunningProcessDetailList(const Handle* handle, void* list) {
  return answer(__func__, handle, Takes::kEither, list, unsupported);
}

}  // namespace gauger::sim::nvml
