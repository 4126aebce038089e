#include <cstring>

#include "sim/nvml/telemetry.h"

namespace gauger::sim::nvml {
namespace {

using enum FabricMask;

unsigned health_mask_of(const std::vector<FabricProblem>& problems) {
  const auto part = [&](FabricProblem problem, FabricMask shift, FabricMask bad = kDegradedBwTrue,
                        FabricMask good = kDegradedBwFalse) {
    return static_cast<unsigned>(std::ranges::count(problems, problem) > 0 ? bad : good)
           << static_cast<unsigned>(shift);
  };
  // The first four spell true and false alike.
  return part(FabricProblem::kDegradedBandwidth, kShiftDegradedBw) |
         part(FabricProblem::kRouteRecovery, kShiftRouteRecovery) |
         part(FabricProblem::kRouteUnhealthy, kShiftRouteUnhealthy) |
         part(FabricProblem::kAccessTimeoutRecovery, kShiftAccessTimeoutRecovery) |
         part(FabricProblem::kIncorrectConfiguration, kShiftIncorrectConfiguration, kIncorrectConfigurationNoPartition,
              kIncorrectConfigurationNone);
}

FabricSummary summary_of(const Fault& fault) {
  if (fault.fabric_state != FabricState::kUp) return FabricSummary::kUnhealthy;
  if (fault.fabric_problems.empty()) return FabricSummary::kHealthy;
  return fault.fabric_problems == std::vector{FabricProblem::kDegradedBandwidth} ? FabricSummary::kLimitedCapacity
                                                                                 : FabricSummary::kUnhealthy;
}

// Nothing if the GPU is in no fabric.
std::optional<GpuFabricInfoV3> fabric_of(const Call& call) {
  const Gpu& gpu = call.device->gpu;
  const Fault* fault = call.suffers(Fault::Kind::kFabric);
  if (!fault && (gpu.architecture < Architecture::kHopper || gpu.nvswitch_links() == 0)) return std::nullopt;
  GpuFabricInfoV3 info{.status = kSuccess,
                       .state = ProbeState::kCompleted,
                       .healthMask = health_mask_of({}),
                       .healthSummary = FabricSummary::kHealthy};
  if (!fault) return info;
  if (fault->fabric_state == FabricState::kNotStarted) info.state = ProbeState::kNotStarted;
  if (fault->fabric_state == FabricState::kStarting) info.state = ProbeState::kInProgress;
  if (fault->fabric_state == FabricState::kFailed) info.status = kUnknown;
  info.healthMask = health_mask_of(fault->fabric_problems);
  info.healthSummary = summary_of(*fault);
  return info;
}

}  // namespace

Return nvmlDeviceGetGpuFabricInfo(const Handle* handle, GpuFabricInfo* info) {
  return answer(__func__, handle, Takes::kGpu, info, [&](const Call& call) {
    const auto fabric = fabric_of(call);
    if (fabric) *info = {.status = fabric->status, .state = fabric->state};
    return fabric ? kSuccess : kNotSupported;
  });
}

Return nvmlDeviceGetGpuFabricInfoV(const Handle* handle, GpuFabricInfoV3* info) {
  return answer(__func__, handle, Takes::kGpu, info, [&](const Call& call) {
    const unsigned version = info->version;
    if (version != kFabricInfoVersion2 && version != kFabricInfoVersion3) return kArgumentVersionMismatch;
    auto fabric = fabric_of(call);
    if (!fabric) return kNotSupported;
    fabric->version = version;
    std::memcpy(info, &*fabric,
                version == kFabricInfoVersion2 ? offsetof(GpuFabricInfoV3, healthSummary) : sizeof *info);
    return kSuccess;
  });
}

}  // namespace gauger::sim::nvml
