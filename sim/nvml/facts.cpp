#include <thread>

#include "sim/nvml/telemetry.h"

namespace gauger::sim::nvml {
namespace {

// The flash is read through. NVIDIA gives no time for it.
constexpr Duration kInforomReading{100};

Brand brand_of(const Call& call) {
  const std::string& model = call.device->model;
  if (model.find("GeForce") != std::string::npos) return Brand::kGeforce;
  if (model.find("RTX") != std::string::npos) return Brand::kNvidiaRtx;
  return model.starts_with("Tesla") ? Brand::kTesla : Brand::kNvidia;
}

Return give_label(const char* function, const Handle* handle, std::string Gpu::* label, char* text, unsigned length) {
  return answer(function, handle, Takes::kGpu, text,
                [&](const Call& call) { return give_text(call.device->gpu.*label, text, length); });
}

}  // namespace

Return nvmlDeviceGetBrand(const Handle* handle, Brand* brand) {
  return give(__func__, handle, Takes::kGpu, brand, brand_of);
}

Return nvmlDeviceGetArchitecture(const Handle* handle, unsigned* architecture) {
  return give(__func__, handle, Takes::kGpu, architecture, [](const Call& call) {
    return kArchitectureKepler + static_cast<unsigned>(call.device->gpu.architecture);
  });
}

Return nvmlDeviceGetSerial(const Handle* handle, char* serial, unsigned length) {
  return give_label(__func__, handle, &Gpu::serial, serial, length);
}

Return nvmlDeviceGetVbiosVersion(const Handle* handle, char* version, unsigned length) {
  return give_label(__func__, handle, &Gpu::vbios, version, length);
}

Return nvmlDeviceGetInforomImageVersion(const Handle* handle, char* version, unsigned length) {
  return give_label(__func__, handle, &Gpu::inforom, version, length);
}

Return nvmlDeviceValidateInforom(const Handle* handle) {
  return answer(__func__, handle, Takes::kGpu, handle, [](const Call& call) {
    std::this_thread::sleep_for(kInforomReading);
    return call.suffers(Fault::Kind::kInforomCorrupt) ? kCorruptedInforom : kSuccess;
  });
}

Return nvmlDeviceGetPowerManagementDefaultLimit(const Handle* handle, unsigned* milliwatts) {
  return give(__func__, handle, Takes::kGpu, milliwatts,
              [](const Call& call) { return std::lround(call.device->gpu.power_limit_watts * 1000); });
}

Return nvmlDeviceGetMaxPcieLinkGeneration(const Handle* handle, unsigned* generation) {
  return give(__func__, handle, Takes::kGpu, generation,
              [](const Call& call) { return call.device->gpu.pcie_generation; });
}

Return nvmlDeviceGetMaxPcieLinkWidth(const Handle* handle, unsigned* lanes) {
  return give(__func__, handle, Takes::kGpu, lanes, [](const Call& call) { return call.device->gpu.pcie_width; });
}

Return nvmlDeviceGetGridLicensableFeatures_v4(const Handle* handle, GridLicensableFeatures* features) {
  return give(__func__, handle, Takes::kGpu, features, [](const Call& call) {
    const Curve* licensed = call.device->counter(&Telemetry::vgpu_licensed);
    if (licensed == nullptr) return GridLicensableFeatures{};
    const GridLicensableFeature vgpu{
        .featureCode = kFeatureVgpu, .featureState = licensed->at(call.scene.time) > 0 ? 1U : 0U, .featureEnabled = 1};
    return GridLicensableFeatures{
        .isGridLicenseSupported = 1, .licensableFeaturesCount = 1, .gridLicensableFeatures = {vgpu}};
  });
}

}  // namespace gauger::sim::nvml
