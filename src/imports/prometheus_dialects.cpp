#include "imports/prometheus_dialects.h"

#include "base/text.h"
#include "imports/limits.h"
#include "imports/tres.h"
#include "model/scraped.h"

namespace gauger::imports::prometheus {
namespace {

using enum Dialect;
using enum Quantity;

// The bounds also keep out DCGM's codes for "no value", the least of which is 2,147,483,632.
constexpr double kMostBytes = 0x1p44;
constexpr double kMebibyte = 0x1p20;
constexpr double kMostWatts = 10'000;

constexpr auto kKnownMetrics = std::to_array<Metric>({
    {"task_gpu_percent", kOpenPai, kBusy, 0.01, 100, false},
    {"nvidiasmi_utilization_gpu", kOpenPai, kBusy, 0.01, 100, true},
    {"DCGM_FI_DEV_GPU_UTIL", kDcgm, kBusy, 0.01, 100, true},
    {"DCGM_FI_DEV_GPU_UTIL_RATIO", kDcgm, kBusy, 0.01, 100, true},
    {"DCGM_FI_PROF_GR_ENGINE_ACTIVE", kDcgm, kBusy, 1, 1, true},
    {"DCGM_FI_DEV_FB_USED", kDcgm, kMemory, kMebibyte, kMostBytes / kMebibyte, true},
    {"DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", kDcgm, kEnergy, 0.001, 1e17, true},
    {"DCGM_FI_DEV_POWER_USAGE", kDcgm, kPower, 1, kMostWatts, true},
    {"DCGM_FI_DEV_BOARD_POWER_WATTS", kDcgm, kPower, 1, kMostWatts, true},
    // HAMi's monitor and then its scheduler, each name before its older spellings. Its "ratios" are percentages.
    {"hami_host_gpu_utilization_ratio", kHami, kBusy, 0.01, 100, true},
    {"HostCoreUtilization", kHami, kBusy, 0.01, 100, true},
    {"hami_container_device_utilization_ratio", kHami, kOwnBusy, 0.01, 100, false},
    {"Device_utilization_desc_of_container", kHami, kOwnBusy, 0.01, 100, false},
    {"hami_vgpu_memory_used_bytes", kHami, kOwnMemory, 1, kMostBytes, false},
    {"vGPU_device_memory_usage_in_bytes", kHami, kOwnMemory, 1, kMostBytes, false},
    {"hami_vgpu_memory_limit_bytes", kHami, kMemoryLimit, 1, kMostBytes, false},
    {"vGPU_device_memory_limit_in_bytes", kHami, kMemoryLimit, 1, kMostBytes, false},
    {"hami_vgpu_memory_allocated_bytes", kHami, kMemoryGranted, 1, kMostBytes, false},
    {"vGPUMemoryAllocated", kHami, kMemoryGranted, 1, kMostBytes, false},
    {"vGPUPodsDeviceAllocated", kHami, kMemoryGranted, 1, kMostBytes, false},
    {"hami_vgpu_core_allocated_ratio", kHami, kCoresGranted, 0.01, 100, false},
    {"vGPUCoreAllocated", kHami, kCoresGranted, 0.01, 100, false},
    {"vGPUCorePercentage", kHami, kCoresGranted, 0.01, 100, false},
    {"hami_gpu_memory_limit_bytes", kHami, kMemorySize, 1, kMostBytes, true},
    {"GPUDeviceMemoryLimit", kHami, kMemorySize, 1, kMostBytes, true},
});

std::string label_of(const Labels& labels, std::string_view name) {
  const auto found = labels.find(name);
  if (found == labels.end()) return {};
  std::string value = valid_utf8(std::string_view(found->second).substr(0, kLongestName));
  std::erase(value, '\0');
  return value;
}

// The first of these that the exporter set. Where the scrape has a label of that name too, Prometheus renames the
// exporter's.
std::string exported(const Labels& labels, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    for (const std::string prefix : {"exported_", ""}) {
      if (auto value = label_of(labels, prefix + std::string(name)); !value.empty()) return value;
    }
  }
  return {};
}

// Without its port and its domain, as an agent names its node.
std::string host_of(std::string_view address) {
  if (address.starts_with('[')) return std::string(address.substr(1, address.find(']') - 1));
  address = address.substr(0, address.find(':'));
  const bool is_number = address.find_first_not_of("0123456789.") == std::string_view::npos;
  return std::string(is_number ? address : address.substr(0, address.find('.')));
}

void read_openpai(const Labels& labels, Subject& subject) {
  const auto named = [&](std::string_view name) {
    const std::string value = exported(labels, {name});
    return value == "unknown" ? "" : value;
  };
  const std::string minor = named("minor_number");
  if (minor.empty()) return;
  // By the address, which stays the same if a later import gives the node its name.
  const std::string address = label_of(labels, "instance");
  const std::string cluster = label_of(labels, "cluster");
  subject.device.uuid = std::string(kUnnamedDevice) + (cluster.empty() ? "" : cluster + "/") +
                        (address.empty() ? subject.node : address.substr(0, address.rfind(':'))) + "/" + minor;
  if (subject.metric->lists_free) return;
  Run& run = subject.run;
  run.owner.user = named("username");
  run.owner.job = named("job_name");
  run.job_name = run.owner.job.substr(run.owner.job.find('~') + 1);
  run.owner.account = run.partition = named("virtual_cluster");
  run.key = "openpai/" + run.owner.job + "/" + named("job_instance_id");
}

void name_pod(Run& run, std::string namespace_name, std::string pod) {
  run.key = "pod/" + namespace_name + "/" + pod;
  run.owner.namespace_name = std::move(namespace_name);
  run.owner.pod = std::move(pod);
}

void read_hami(const Labels& labels, Subject& subject) {
  DeviceInfo& device = subject.device;
  // The scheduler puts a MIG instance's place in brackets after the UUID.
  device.uuid = exported(labels, {"device_uuid", "deviceuuid"});
  device.uuid = device.uuid.substr(0, device.uuid.find('['));
  device.model = exported(labels, {"device_type", "devicetype"});
  if (device.model.starts_with("NVIDIA-")) device.model.erase(0, std::string_view("NVIDIA-").size());
  const bool is_nvidia = device.uuid.starts_with("GPU-");
  device.vendor = is_nvidia ? "nvidia" : device.model.starts_with("Ascend") ? "ascend" : "";
  if (subject.metric->lists_free) return;

  std::string pod = exported(labels, {"podname", "pod"});
  if (pod.empty()) return;
  name_pod(subject.run, exported(labels, {"podnamespace", "namespace"}), std::move(pod));
  // The monitor for Ascend gives each container the whole chip's figure.
  if (subject.quantity == kOwnBusy && !is_nvidia) {
    subject.quantity = kBusy;
  } else {
    subject.part = exported(labels, {"containeridx", "container_index", "ctrname", "container"});
  }
}

}  // namespace

std::span<const Metric> known_metrics() { return kKnownMetrics; }

void Interpreter::learn(const Labels& labels) {
  if (labels.contains("exported_pod")) exporters_.insert(label_of(labels, "pod"));
}

bool Interpreter::is_exporter(const Labels& labels, std::string_view pod) const {
  const std::string service = label_of(labels, "service");
  return exporters_.contains(pod) || pod.find("dcgm-exporter") != std::string_view::npos ||
         pod == exported(labels, {"Hostname", "hostname"}) || (!service.empty() && pod.starts_with(service + "-"));
}

void Interpreter::read_dcgm(const Labels& labels, Subject& subject) const {
  DeviceInfo& device = subject.device;
  device.uuid = exported(labels, {"UUID", "uuid"});
  device.model = exported(labels, {"modelName"});
  // Each slice and holder repeats the board's counter, which runs on when they change.
  if (subject.quantity == kEnergy) return;

  if (const std::string profile = exported(labels, {"GPU_I_PROFILE"}); !profile.empty()) {
    DeviceCount size{device.model + "_" + profile, kWhole};
    scale_if_mig(size);
    subject.slice = {.uuid = device.uuid + "/" + profile + "/" + exported(labels, {"GPU_I_ID"}),
                     .parent_uuid = device.uuid,
                     .fraction = size.count,
                     .profile = profile};
  }
  Run& run = subject.run;
  for (const auto& [pod_label, namespace_label] : {std::pair{"exported_pod", "namespace"},
                                                   {"exported_pod_name", "pod_namespace"},
                                                   {"pod_name", "pod_namespace"},
                                                   {"pod", "namespace"}}) {
    std::string pod = label_of(labels, pod_label);
    if (pod.empty() || (!std::string_view(pod_label).starts_with("exported_") && is_exporter(labels, pod))) continue;
    name_pod(run, exported(labels, {namespace_label, "namespace"}), std::move(pod));
    run.owner.pod_uid = exported(labels, {"pod_uid"});
    if (!run.owner.pod_uid.empty()) run.key += "/" + run.owner.pod_uid;
    break;
  }
  run.owner.job = exported(labels, {"hpc_job"});
  if (!run.owner.job.empty()) run.key = "job/" + run.owner.job;
}

void Interpreter::name_run(const Labels& labels, Run& run) const {
  std::string& cluster = run.owner.cluster;
  cluster = naming_.cluster.empty() ? label_of(labels, "cluster") : naming_.cluster;
  if (cluster.empty()) cluster = naming_.default_cluster;
  run.key = "prometheus/" + (cluster.empty() ? "" : cluster + "/") + run.key;
}

std::optional<Subject> Interpreter::subject_of(const Labels& labels) const {
  const auto metrics = known_metrics();
  const auto metric = std::ranges::find(metrics, label_of(labels, "__name__"), &Metric::name);
  if (metric == metrics.end()) return std::nullopt;
  Subject subject{.metric = &*metric, .quantity = metric->quantity, .device = {.vendor = "nvidia"}};
  subject.scrape_job = label_of(labels, "job");
  subject.target = label_of(labels, "instance");

  std::string node =
      exported(labels, {"nodeid", "nodename", "node", "node_name", "kubernetes_node", "Hostname", "hostname"});
  subject.is_node_guessed = node.empty();
  subject.node = host_of(node.empty() ? subject.target : node);

  if (metric->dialect == kOpenPai) read_openpai(labels, subject);
  if (metric->dialect == kDcgm) read_dcgm(labels, subject);
  if (metric->dialect == kHami) read_hami(labels, subject);
  if (subject.device.uuid.empty()) return std::nullopt;
  if (!subject.run.key.empty()) name_run(labels, subject.run);
  for (const std::string& name : {node, std::string(subject.node), subject.target}) {
    if (const auto mapped = naming_.nodes.find(name); mapped != naming_.nodes.end()) {
      subject.node = mapped->second;
      subject.is_node_guessed = false;
      break;
    }
  }
  return subject;
}

}  // namespace gauger::imports::prometheus
