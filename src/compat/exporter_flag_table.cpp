#include "compat/exporter_flag_table.h"

#include <array>

namespace gauger::compat {
namespace {

constexpr auto kServed = ExporterFlag::kServed;
constexpr auto kOurs = ExporterFlag::kOwn;
constexpr auto kUnserved = ExporterFlag::kUnserved;

constexpr std::string_view kOnlyPods = "only the containers of pods are named, by -k";
constexpr std::string_view kNoDumps = "gauger writes no debugging dumps";
constexpr std::string_view kOneLog = "gauger has one log, of plain lines on standard error";
constexpr std::string_view kOwnTimeouts = "a connection is closed after 30s of silence";
constexpr std::string_view kFindsDevices = "gauger always notices devices that come and go";

constexpr auto kFlags = std::to_array<ExporterFlag>({
    {kServed, "collectors", "f", "~COLLECTORS", "FILE",
     "The counters file; by default /etc/dcgm-exporter/default-counters.csv, or else a built-in set"},
    {kServed, "address", "a", "~LISTEN", "HOST:PORT", "Where to listen; by default :9400"},
    {kServed, "collect-interval", "c", "~INTERVAL", "MS",
     "By default 30000. Devices are read this often, and at least every 5s"},
    {kServed, "devices", "d", "~DEVICES_STR", "CHOICE",
     "f: MIG instances, or else GPUs (the default); g or g:0,1: GPUs; i or i:0,2-4: instances; g+i: both"},
    {kServed, "remote-hostengine-info", "r", "DCGM_REMOTE_HOSTENGINE_INFO", "ADDR",
     "Ask the gauger agent at HOST:PORT or unix:///PATH, and read no driver"},
    {kServed, "no-hostname", "n", "~NO_HOSTNAME", "", "Leave out the host's label"},
    {kServed, "use-old-namespace", "o", "~USE_OLD_NAMESPACE", "",
     "Write the labels uuid, pod_name, pod_namespace and container_name"},
    {kServed, "replace-blanks-in-model-name", "rbmn", "~REPLACE_BLANKS_IN_MODEL_NAME", "",
     "Join the words of modelName with dashes"},
    {kServed, "xid-count-window-size", "x", "~XID_COUNT_WINDOW_SIZE", "MS",
     "How long an XID is counted; by default 300000"},
    {kServed, "clock-events-count-window-size", "", "~CLOCK_EVENTS_COUNT_WINDOW_SIZE", "MS",
     "How long a clock event is counted; by default 300000"},
    {kServed, "hpc-job-mapping-dir", "", "DCGM_HPC_JOB_MAPPING_DIR", "DIR",
     "Its files GPU and GPU.INSTANCE list the jobs for the label hpc_job"},
    {kServed, "kubernetes", "k", "~KUBERNETES", "", "Add the labels pod, namespace and container, from the kubelet"},
    {kServed, "pod-resources-kubelet-socket", "", "DCGM_POD_RESOURCES_KUBELET_SOCKET", "PATH",
     "By default /var/lib/kubelet/pod-resources/kubelet.sock"},
    {kServed, "nvidia-resource-names", "", "NVIDIA_RESOURCE_NAMES", "NAME,...",
     "Resources beside nvidia.com/gpu, nvidia.com/mig-* and amd.com/gpu"},
    {kServed, "kubernetes-gpu-id-type", "", "~KUBERNETES_GPU_ID_TYPE", "TYPE",
     "uid or device-name. Changes nothing, as gauger knows both"},
    {kServed, "kubernetes-virtual-gpus", "", "KUBERNETES_VIRTUAL_GPUS", "",
     "Repeat a shared GPU's series for each of its pods, with the label vgpu"},
    {kServed, "kubernetes-enable-pod-uid", "", "~KUBERNETES_ENABLE_POD_UID", "", "Add pod_uid, from the API server"},
    {kServed, "kubernetes-enable-pod-labels", "", "~KUBERNETES_ENABLE_POD_LABELS", "",
     "Add each pod's own labels, from the API server"},
    {kServed, "kubernetes-pod-label-allowlist-regex", "", "~KUBERNETES_POD_LABEL_ALLOWLIST_REGEX", "REGEX,...",
     "Only those whose key has a match"},
    {kServed, "kubernetes-enable-dra", "", "KUBERNETES_ENABLE_DRA", "",
     "Also name the pods that have a device by a claim, with the labels dra_*"},
    {kServed, "web-config-file", "", "~WEB_CONFIG_FILE", "FILE",
     "TLS and passwords, in the format of Prometheus's exporter toolkit"},
    {kServed, "web-systemd-socket", "", "~SYSTEMD_SOCKET", "", "Listen on the socket that systemd hands over"},
    {kServed, "disable-startup-validate", "", "DISABLE_STARTUP_VALIDATE", "",
     "Changes nothing, as gauger starts without a driver anyway"},
    {kServed, "help", "h", "", "", "Print this"},
    {kServed, "version", "v", "", "", "Print gauger's version"},

    {kOurs, "dcgm-host-label", "", "", "NAME", "Hostname (the default) or hostname"},
    {kOurs, "node-name", "", "", "NAME", "That label's value; by default NODE_NAME, or the host's name"},
    {kOurs, "config", "", "", "FILE", "gauger's settings, in YAML"},
    {kOurs, "simulate", "", "", "SCENARIO", "Play a scenario file, or `demo`, on stand-in drivers"},
    {kOurs, "embedded", "", "", "", "Read the drivers in this process, which is the default"},
    {kOurs, "child", "", "", "", "Read them in a private agent that ends with this process"},
    {kOurs, "connect", "", "", "ADDR", "Ask the agent at HOST:PORT, https://HOST:PORT or unix:PATH"},
    {kOurs, "token-file", "", "", "FILE", "Holds that agent's token"},
    {kOurs, "tls-authority-file", "", "", "FILE", "Trust this certificate for https"},

    {kUnserved, "container-labels", "", "~CONTAINER_LABELS", "", kOnlyPods},
    {kUnserved, "container-runtime-socket", "", "DCGM_CONTAINER_RUNTIME_SOCKET", "none", kOnlyPods},
    {kUnserved, "configmap-data", "m", "~CONFIGMAP_DATA", "none", "mount the ConfigMap, and name its file with -f"},
    {kUnserved, "config-file", "", "~CONFIG_FILE", "none", "give its settings as flags, and its fields with -f"},
    {kUnserved, "switch-devices", "s", "~OTHER_DEVICES_STR", "f", "gauger reads no NVSwitch"},
    {kUnserved, "cpu-devices", "p", "~CPU_DEVICES_STR", "f", "gauger reads no CPU"},
    {kUnserved, "fake-gpus", "", "~USE_FAKE_GPUS", "", "--simulate makes devices up"},
    {kUnserved, "web-read-timeout", "", "~WEB_READ_TIMEOUT", "30s", kOwnTimeouts},
    {kUnserved, "web-write-timeout", "", "~WEB_WRITE_TIMEOUT", "30s", kOwnTimeouts},
    {kUnserved, "enable-gpu-bind-unbind-watch", "", "~ENABLE_GPU_BIND_UNBIND_WATCH", "", kFindsDevices},
    {kUnserved, "gpu-bind-unbind-poll-interval", "", "~GPU_BIND_UNBIND_POLL_INTERVAL", "1s", kFindsDevices},
    {kUnserved, "debug", "", "~DEBUG", "", kOneLog},
    {kUnserved, "log-format", "", "~LOG_FORMAT", "text", kOneLog},
    {kUnserved, "enable-dcgm-log", "", "~ENABLE_DCGM_LOG", "", kOneLog},
    {kUnserved, "dcgm-log-level", "", "~DCGM_LOG_LEVEL", "NONE", kOneLog},
    {kUnserved, "enable-pprof", "", "~ENABLE_PPROF", "", kNoDumps},
    {kUnserved, "dump-enabled", "", "~DUMP_ENABLED", "", kNoDumps},
    {kUnserved, "dump-directory", "", "~DUMP_DIRECTORY", "/tmp/dcgm-exporter-debug", kNoDumps},
    {kUnserved, "dump-retention", "", "~DUMP_RETENTION", "24", kNoDumps},
    {kUnserved, "dump-compression", "", "~DUMP_COMPRESSION", "", kNoDumps},
});

}  // namespace

std::span<const ExporterFlag> exporter_flags() { return kFlags; }

}  // namespace gauger::compat
