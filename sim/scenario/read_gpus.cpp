#include "base/text.h"
#include "sim/scenario/sections.h"

namespace gauger::sim {
namespace {

constexpr int kLastCpu = 4095;
constexpr int kCpusOnNode = 16;
constexpr std::size_t kDeepestTree = 8;

Architecture architecture_of(std::string_view model) {
  using enum Architecture;
  constexpr auto kMarks = std::to_array<std::pair<std::string_view, Architecture>>({{"K80", kKepler},
                                                                                    {"M60", kMaxwell},
                                                                                    {"P100", kPascal},
                                                                                    {"P40", kPascal},
                                                                                    {"GTX 10", kPascal},
                                                                                    {"V100", kVolta},
                                                                                    {"T4", kTuring},
                                                                                    {"RTX 20", kTuring},
                                                                                    {"L4", kAda},
                                                                                    {"Ada", kAda},
                                                                                    {"RTX 40", kAda},
                                                                                    {"H100", kHopper},
                                                                                    {"H20", kHopper},
                                                                                    {"H800", kHopper},
                                                                                    {"B10", kBlackwell},
                                                                                    {"B200", kBlackwell},
                                                                                    {"B300", kBlackwell},
                                                                                    {"RTX 50", kBlackwell}});
  for (const auto& [mark, architecture] : kMarks) {
    if (model.find(mark) != std::string_view::npos) return architecture;
  }
  return kAmpere;
}

int pcie_generation_of(Architecture architecture) {
  if (architecture >= Architecture::kHopper) return 5;
  return architecture >= Architecture::kAmpere ? 4 : 3;
}

std::vector<std::pair<int, int>> read_cpus(const Entry& entry, int numa_node) {
  if (!entry) return {{numa_node * kCpusOnNode, (numa_node + 1) * kCpusOnNode - 1}};
  std::vector<std::pair<int, int>> ranges;
  const std::string list = entry.text();
  for (const auto range : split(list, ',')) {
    const auto ends = split(trim(range), '-');
    const auto first = parse_number<int>(ends.front());
    const auto last = parse_number<int>(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last || *last > kLastCpu) {
      entry.refuse("must be a list such as \"0-11,24-35\", of CPUs up to " + std::to_string(kLastCpu));
    }
    ranges.emplace_back(*first, *last);
  }
  return ranges;
}

void add_links(const Entry& source, Device& device, std::size_t count, std::optional<std::size_t> far_end) {
  auto& links = device.gpu.nvlinks;
  if (links.size() + count > kMostNvlinks) {
    source.refuse("gives " + quote(device.name) + " more than " + count_of(kMostNvlinks, "NVLink"));
  }
  links.insert(links.end(), count, far_end);
}

}  // namespace

Gpu read_gpu(const Entry& entry, const Device& device, const std::string& seed) {
  if (device.vendor != Vendor::kNvidia) {
    for (const char* key : {"architecture", "serial", "vbios", "inforom", "power_limit", "pcie_generation",
                            "pcie_width", "numa", "cpus", "upstream", "board", "nvlinks", "nvswitch_links"}) {
      if (entry[key]) entry[key].refuse("is only for NVIDIA devices");
    }
    return {};
  }
  Gpu gpu{.architecture = static_cast<Architecture>(entry["architecture"].choice(
              {"kepler", "maxwell", "pascal", "volta", "turing", "ampere", "ada", "hopper", "blackwell"},
              static_cast<std::size_t>(architecture_of(device.model)))),
          .serial = entry["serial"].text(std::to_string(1'650'000'000'000 + digest_of(seed))),
          .vbios = entry["vbios"].text("96.00.74.00.01"),
          .inforom = entry["inforom"].text("G520.0200.00.05"),
          .power_limit_watts = entry["power_limit"].number(0, 10'000, device.busy_watts),
          .numa_node = static_cast<int>(entry["numa"].whole(0, 255, 0)),
          .board = entry["board"].text("")};
  // A unified GPU is not on PCIe, and shows one lane of the first generation.
  gpu.pcie_generation =
      static_cast<int>(entry["pcie_generation"].whole(1, 7, device.unified ? 1 : pcie_generation_of(gpu.architecture)));
  gpu.pcie_width = static_cast<int>(entry["pcie_width"].whole(1, 32, device.unified ? 1 : 16));
  gpu.cpus = read_cpus(entry["cpus"], gpu.numa_node);
  for (const Entry& name : entry["upstream"].items(kDeepestTree)) gpu.upstream.push_back(name.text());
  return gpu;
}

void read_nvlinks(const std::vector<Entry>& devices, const Places& places, Scenario& scenario) {
  for (std::size_t here = 0; here < devices.size(); ++here) {
    Device& device = scenario.devices[here];
    for (const auto& [name, value] : devices[here]["nvlinks"].pairs(kMostNvlinks)) {
      const Place there = places.find(name);
      Device& peer = scenario.devices[there.device];
      if (there.slice || there.device == here || peer.vendor != Vendor::kNvidia) {
        name.refuse(quote(name.text()) + " must be another whole NVIDIA device");
      }
      const auto count = value.whole(1, kMostNvlinks);
      const auto known = std::ranges::count(device.gpu.nvlinks, std::optional(there.device));
      if (known == count) continue;
      if (known != 0) value.refuse("must be " + std::to_string(known) + ", as at the other end");
      add_links(value, device, count, there.device);
      add_links(value, peer, count, here);
    }
    const Entry to_switch = devices[here]["nvswitch_links"];
    add_links(to_switch, device, to_switch.whole(0, kMostNvlinks, 0), std::nullopt);
  }
}

}  // namespace gauger::sim
