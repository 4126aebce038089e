#include "devices/nvml_facts.h"

#include <climits>

#include "base/text.h"

namespace gauger::devices::nvml {
namespace {

constexpr unsigned kWordBits = sizeof(unsigned long) * CHAR_BIT;
// Linux's own limits.
constexpr unsigned kMostCpus = 8192;
constexpr unsigned kMostNumaNodes = 1024;

constexpr auto kBrands = std::to_array<std::pair<Brand, std::string_view>>({
    {Brand::kQuadro, "Quadro"},
    {Brand::kTesla, "Tesla"},
    {Brand::kNvs, "NVS"},
    {Brand::kGrid, "GRID"},
    {Brand::kGeforce, "GeForce"},
    {Brand::kTitan, "Titan"},
    {Brand::kNvidiaVapps, "NVIDIA Virtual Applications"},
    {Brand::kNvidiaVpc, "NVIDIA Virtual PC"},
    {Brand::kNvidiaVcs, "NVIDIA vGPU for Compute"},
    {Brand::kNvidiaVws, "NVIDIA RTX Virtual Workstation"},
    {Brand::kNvidiaCloudGaming, "NVIDIA Cloud Gaming"},
    {Brand::kQuadroRtx, "Quadro RTX"},
    {Brand::kNvidiaRtx, "NVIDIA RTX"},
    {Brand::kNvidia, "NVIDIA"},
    {Brand::kGeforceRtx, "GeForce RTX"},
    {Brand::kTitanRtx, "Titan RTX"},
});

constexpr auto kArchitectures = std::to_array<std::pair<DeviceArch, std::string_view>>({
    {DeviceArch::kKepler, "kepler"},
    {DeviceArch::kMaxwell, "maxwell"},
    {DeviceArch::kPascal, "pascal"},
    {DeviceArch::kVolta, "volta"},
    {DeviceArch::kTuring, "turing"},
    {DeviceArch::kAmpere, "ampere"},
    {DeviceArch::kAda, "ada"},
    {DeviceArch::kHopper, "hopper"},
    {DeviceArch::kBlackwell, "blackwell"},
    {DeviceArch::kRubin, "rubin"},
});

template <class Fact, class Value>
void update(Fact& fact, const std::optional<Value>& value) {
  if (!value) return;
  const Value& known = *value;
  fact = known;
}

template <class Table, class Key>
std::optional<std::string_view> name_in(const Table& table, const std::optional<Key>& key) {
  for (const auto& [known, name] : table) {
    if (known == key) return name;
  }
  return std::nullopt;
}

std::vector<int> bits_in(std::span<const unsigned long> mask) {
  std::vector<int> bits;
  for (unsigned bit = 0; bit < mask.size() * kWordBits; ++bit) {
    if ((mask[bit / kWordBits] >> bit % kWordBits & 1) != 0) bits.push_back(static_cast<int>(bit));
  }
  return bits;
}

// As in `0-11,24`.
std::string range_list(const std::vector<int>& numbers) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(std::to_string(numbers[first]) + (last > first ? "-" + std::to_string(numbers[last]) : ""));
  }
  return join(ranges, ",");
}

void read_affinity(Visit& visit, Device gpu, Facts& facts) {
  std::array<unsigned long, kMostCpus / kWordBits> cpus{};
  if (visit.ok(visit.api().cpu_affinity(gpu, cpus.size(), cpus.data()))) facts.cpu_affinity = range_list(bits_in(cpus));
  // GetNumaNodeId is another thing: the node that a GPU's own memory is, where it is one.
  std::array<unsigned long, kMostNumaNodes / kWordBits> mask{};
  if (!visit.ok(visit.api().memory_affinity(gpu, mask.size(), mask.data(), kAffinityScopeNode))) return;
  if (const auto nodes = bits_in(mask); !nodes.empty()) facts.numa_node = nodes.front();
}

}  // namespace

void read_facts(Visit& visit, Device gpu, Facts& facts) {
  const Api& api = visit.api();
  update(facts.brand, name_in(kBrands, visit.get(api.brand, gpu)));
  update(facts.architecture, name_in(kArchitectures, visit.get(api.architecture, gpu)));
  update(facts.serial, visit.text(api.serial, gpu));
  update(facts.vbios_version, visit.text(api.vbios_version, gpu));
  update(facts.inforom_version, visit.text(api.inforom_version, gpu));
  if (const auto bar1 = visit.get(api.bar1, gpu); bar1 && is_known(bar1->bar1_total)) {
    facts.bar1_total_bytes = bar1->bar1_total;
  }
  update(facts.max_sm_clock_mhz, visit.get(api.max_clock, gpu, ClockType::kSm));
  update(facts.max_memory_clock_mhz, visit.get(api.max_clock, gpu, ClockType::kMem));
  update(facts.default_power_limit_watts, watts_of(visit.get(api.default_power_limit, gpu)));
  update(facts.pcie_max_generation, visit.get(api.pcie_max_generation, gpu));
  update(facts.pcie_max_width, visit.get(api.pcie_max_width, gpu));
  read_affinity(visit, gpu, facts);
}

}  // namespace gauger::devices::nvml
