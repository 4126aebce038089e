#include "devices/nvml.h"

#include <algorithm>

#include "devices/nvml_gpu.h"

namespace gauger::devices::nvml {
namespace {

using State = CollectorStatus::State;

constexpr unsigned kMostGpus = 256;

std::string explain(int code) {
  switch (code) {
    case kDriverNotLoaded:
      return "the NVIDIA kernel module is not loaded; load it with `modprobe nvidia`";
    case kLibRmVersionMismatch:
      return "the NVIDIA library and kernel module differ in version; reload the module or restart the machine";
    case kNoPermission:
      return "this user may not open the NVIDIA devices; check the permissions of /dev/nvidia* and the device cgroup";
    case kFunctionNotFound:
      return "the NVIDIA library lacks the calls that list GPUs; update the driver";
    default:
      return "NVML fails with code " + std::to_string(code) + "; see what nvidia-smi and the kernel's log say";
  }
}

// It never calls nvmlShutdown, which can hang, and must not run while another call is stuck.
class NvmlDriver final : public Driver {
 public:
  explicit NvmlDriver(const Library& library)
      : context_(std::make_shared<Context>(library)), simulated_(library.is_stand_in()) {}

  bool simulated() const override { return simulated_; }
  std::uint64_t errors() const override { return context_->errors + context_->xids.dropped(); }
  std::vector<HeardXid> take_xids() override { return context_->xids.take(); }

  Survey survey() override {
    unsigned count = 0;
    int code = started_ ? kSuccess : start();
    if (code == kSuccess) code = context_->api.count(&count);
    started_ = code == kSuccess;
    if (!started_) {
      ++context_->errors;
      return {State::kFailing, explain(code), {gpus_.begin(), gpus_.end()}};
    }
    cover(static_cast<int>(std::min(count, kMostGpus)));
    return {State::kWorking, "driver " + version_, {gpus_.begin(), gpus_.end()}};
  }

 private:
  int start() {
    if (!context_->api.handle_by_index || !context_->api.uuid) return kFunctionNotFound;
    const int code = context_->api.init();
    char version[kTextSize]{};
    const bool known = code == kSuccess && context_->api.driver_version(version, kTextSize) == kSuccess;
    version_ = known ? text_in(version) : "of unknown version";
    const std::lock_guard lock(context_->mutex);
    context_->driver_version = known ? version_ : "";
    return code;
  }

  // Gives a probe to each index that has none.
  void cover(int count) {
    std::erase_if(gpus_, [](const auto& gpu) { return gpu->gone(); });
    for (int index = 0; index < count; ++index) {
      if (std::ranges::none_of(gpus_, [&](const auto& gpu) { return gpu->index() == index; })) {
        gpus_.push_back(std::make_shared<Gpu>(context_, index));
      }
    }
  }

  std::shared_ptr<Context> context_;
  bool simulated_;
  bool started_ = false;
  std::string version_;
  std::vector<std::shared_ptr<Gpu>> gpus_;
};

}  // namespace

std::unique_ptr<Driver> open(const Library& library) { return std::make_unique<NvmlDriver>(library); }

}  // namespace gauger::devices::nvml
