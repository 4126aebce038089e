#include "owners/pod_annotations.h"

#include <span>

#include "base/error.h"
#include "base/text.h"
#include "owners/hami_annotations.h"
#include "wire/json.h"

namespace gauger::owners {
namespace {

using ContainerKind = kube::Container::Kind;

constexpr std::string_view kHamiPrefix = "hami.io/";
constexpr std::string_view kHamiSuffix = "-devices-allocated";
constexpr std::string_view kKoordinatorKey = "scheduling.koordinator.sh/device-allocated";
constexpr std::int64_t kAllPercent = 100;
// More than any device has of anything, and little enough for its sums and multiples.
constexpr std::int64_t kMostAsked = std::int64_t{1} << 42;
constexpr int kDeepestAnnotation = 8;

Share share_of_percent(std::int64_t percent) { return std::min(percent, kAllPercent) * (kWhole / kAllPercent); }

std::int64_t limit_of(const kube::Container& container, std::string_view resource) {
  const auto limit = container.limits.find(resource);
  if (limit == container.limits.end()) return 0;
  if (limit->second > kMostAsked) throw Error("the pod asks for more than 2^42 of " + printable(resource));
  return std::max<std::int64_t>(limit->second, 0);
}

struct HamiResources {
  std::string count;
  std::string memory;
  std::string memory_percent;
  std::string core;
};

HamiResources hami_resources(std::string_view word) {
  if (word == "vgpu") {
    return {"nvidia.com/gpu", "nvidia.com/gpumem", "nvidia.com/gpumem-percentage", "nvidia.com/gpucores"};
  }
  const std::string count = "huawei.com/" + std::string(word);
  return {count, count + "-memory", "", count + "-core"};
}

Portion hami_portion(const HamiDevice& device, const kube::Container& container, const HamiResources& resources) {
  // A MIG instance is written `GPU-…[PROFILE-N]`, and is billed by its memory.
  Portion portion{.container = container.name, .id = device.uuid.substr(0, device.uuid.find('['))};
  const std::int64_t mib = limit_of(container, resources.memory);
  const std::int64_t percent = limit_of(container, resources.memory_percent);
  // One that asks for no amount of memory asks for all of it.
  portion.share = share_of_percent(std::max({device.core_percent, limit_of(container, resources.core),
                                             mib > 0       ? 0
                                             : percent > 0 ? percent
                                                           : kAllPercent}));
  if (const auto given = static_cast<std::uint64_t>(std::max(device.memory_mib, mib))) {
    portion.memory_bytes = given << 20;
  }
  portion.slot = container.name;
  portion.is_init = container.kind == ContainerKind::kInit;
  return portion;
}

bool counts_agree(const HamiDevices& lists, std::span<const kube::Container> containers, std::string_view resource) {
  for (std::size_t i = 0; i < std::max(lists.size(), containers.size()); ++i) {
    const std::int64_t given = i < lists.size() ? std::ssize(lists[i]) : 0;
    if (given != (i < containers.size() ? limit_of(containers[i], resource) : 0)) return false;
  }
  return true;
}

void add_hami_portions(std::vector<Portion>& portions, const kube::Pod& pod, std::string_view word,
                       std::string_view text) {
  const HamiDevices lists = parse_hami_devices(text);
  if (lists.empty()) return;
  const HamiResources resources = hami_resources(word);
  std::span containers(pod.containers);
  // Older releases of HAMi leave the init containers out.
  if (!counts_agree(lists, containers, resources.count)) {
    containers = {std::ranges::find(containers, ContainerKind::kRegular, &kube::Container::kind), containers.end()};
  }
  if (!counts_agree(lists, containers, resources.count)) {
    throw Error("it does not give each container as many devices as its limit of " + printable(resources.count));
  }
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const HamiDevice& device : lists[i]) portions.push_back(hami_portion(device, containers[i], resources));
  }
}

// For all its devices together.
struct KoordinatorAsk {
  std::int64_t percent = 0;
  std::int64_t memory_bytes = 0;
  std::vector<std::string> containers;
};

KoordinatorAsk koordinator_ask(const kube::Pod& pod) {
  KoordinatorAsk ask;
  for (const kube::Container& container : pod.containers) {
    std::int64_t percent = 0;
    for (const auto* name : {"koordinator.sh/gpu", "koordinator.sh/gpu-core", "koordinator.sh/gpu-memory-ratio"}) {
      percent = std::max(percent, limit_of(container, name));
    }
    for (const auto* name : {"nvidia.com/gpu", "amd.com/gpu", "dcu.com/gpu"}) {
      percent = std::max(percent, limit_of(container, name) * kAllPercent);
    }
    const std::int64_t bytes = limit_of(container, "koordinator.sh/gpu-memory");
    if (percent == 0 && bytes == 0) continue;
    ask.containers.push_back(container.name);
    if (container.kind == ContainerKind::kInit) continue;
    ask.percent += percent;
    ask.memory_bytes += bytes;
  }
  return ask;
}

// A quantity is a string.
std::int64_t koordinator_percent(const wire::Json& device, const char* resource) {
  const wire::Json amount = device.value("resources", wire::Json::object()).value(resource, wire::Json(0));
  const auto percent = parse_number<std::int64_t>(amount.is_string() ? amount.get<std::string>() : amount.dump());
  if (!percent || *percent < 0) throw Error(std::string(resource) + " is not a whole percentage");
  return *percent;
}

void add_koordinator_portions(std::vector<Portion>& portions, const kube::Pod& pod, std::string_view text) {
  const auto is_shallow = [](int depth, auto /*event*/, const wire::Json& /*value*/) {
    if (depth > kDeepestAnnotation) throw Error("it is nested too deeply");
    return true;
  };
  const auto devices = wire::Json::parse(text, is_shallow).value("gpu", std::vector<wire::Json>{});
  if (devices.empty()) return;
  const KoordinatorAsk ask = koordinator_ask(pod);
  const std::int64_t count = std::ssize(devices);
  if (ask.containers.empty() || ask.percent > count * kAllPercent) {
    throw Error("it does not give the pod as many devices as its limits ask for");
  }
  for (const wire::Json& device : devices) {
    Portion portion{.id = device.value("id", ""), .minor = device.at("minor").get<int>()};
    portion.share = share_of_percent(
        std::max({koordinator_percent(device, "koordinator.sh/gpu-core"),
                  koordinator_percent(device, "koordinator.sh/gpu-memory-ratio"), ask.percent / count}));
    if (ask.memory_bytes > 0) portion.memory_bytes = ask.memory_bytes / count;
    for (const std::string& container : ask.containers) portions.emplace_back(portion).container = container;
  }
}

// Empty unless it is the key of NVIDIA's or Ascend's list.
std::string_view hami_word_of(std::string_view key) {
  if (!key.starts_with(kHamiPrefix) || !key.substr(kHamiPrefix.size()).ends_with(kHamiSuffix)) return {};
  const auto word = key.substr(kHamiPrefix.size(), key.size() - kHamiPrefix.size() - kHamiSuffix.size());
  return word == "vgpu" || word.starts_with("Ascend") ? word : std::string_view{};
}

}  // namespace

std::vector<Portion> annotated_portions(const kube::Pod& pod) {
  std::vector<Portion> portions;
  for (const auto& [key, text] : pod.annotations) {
    try {
      if (const auto word = hami_word_of(key); !word.empty()) add_hami_portions(portions, pod, word, text);
      if (key == kKoordinatorKey) add_koordinator_portions(portions, pod, text);
    } catch (const wire::Json::exception&) {
      throw Error(key + " is not believed, as it is not a list of devices in JSON");
    } catch (const Error& error) {
      throw Error(printable(key) + " is not believed, as " + error.what());
    }
  }
  return portions;
}

}  // namespace gauger::owners
