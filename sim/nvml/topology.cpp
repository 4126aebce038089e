#include "sim/nvml/telemetry.h"

namespace gauger::sim::nvml {
namespace {

constexpr unsigned kBitsInWord = 8 * sizeof(unsigned long);
// A baseboard has four NVSwitches, here on the last buses.
constexpr unsigned kSwitches = 4;
constexpr unsigned kFirstSwitchBus = 256 - kSwitches;

TopologyLevel level_between(const Gpu& one, const Gpu& other) {
  if (&one == &other || (!one.board.empty() && one.board == other.board)) return TopologyLevel::kInternal;
  if (one.numa_node != other.numa_node) return TopologyLevel::kSystem;
  const auto shared = std::ranges::mismatch(one.upstream, other.upstream).in1 - one.upstream.begin();
  if (shared == 0) return TopologyLevel::kNode;
  if (shared == 1) return TopologyLevel::kHostbridge;
  return one.upstream == other.upstream ? TopologyLevel::kSingle : TopologyLevel::kMultiple;
}

// What does not fit is left out.
Return fill_mask(const std::vector<std::pair<int, int>>& ranges, unsigned words, unsigned long* mask) {
  if (words == 0) return kInvalidArgument;
  std::fill_n(mask, words, 0);
  for (const auto& [first, last] : ranges) {
    for (unsigned bit = first; std::cmp_less_equal(bit, last) && bit / kBitsInWord < words; ++bit) {
      mask[bit / kBitsInWord] |= 1UL << (bit % kBitsInWord);
    }
  }
  return kSuccess;
}

// Stores `value(call, peer)`, where the peer is null for a switch.
template <class Output, class Value>
Return give_of_link(const char* function, const Handle* handle, unsigned link, Output* output, Value value) {
  return answer(function, handle, Takes::kGpu, link < kMostNvlinks ? output : nullptr, [&](const Call& call) {
    const auto& links = call.device->gpu.nvlinks;
    if (link >= links.size()) return kNotSupported;
    const auto& peer = links[link];
    *output = value(call, peer ? &call.scene.scenario->devices[*peer] : nullptr);
    return kSuccess;
  });
}

}  // namespace

Return nvmlDeviceGetTopologyCommonAncestor(const Handle* handle, const Handle* other, TopologyLevel* level) {
  Call far{__func__, Vendor::kNvidia};
  if (const Return code = admit(far, other, Takes::kGpu); code != kSuccess) return code;
  return give(__func__, handle, Takes::kGpu, level,
              [&](const Call& call) { return level_between(call.device->gpu, far.device->gpu); });
}

Return nvmlDeviceGetCpuAffinity(const Handle* handle, unsigned words, unsigned long* mask) {
  return answer(__func__, handle, Takes::kGpu, mask,
                [&](const Call& call) { return fill_mask(call.device->gpu.cpus, words, mask); });
}

Return nvmlDeviceGetMemoryAffinity(const Handle* handle, unsigned words, unsigned long* mask, unsigned scope) {
  return answer(__func__, handle, Takes::kGpu, scope <= kScopeSocket ? mask : nullptr, [&](const Call& call) {
    const int node = call.device->gpu.numa_node;
    return fill_mask({{node, node}}, words, mask);
  });
}

// This is for a GPU whose own memory is a NUMA node, and does not give the node of the nearest CPUs.
Return nvmlDeviceGetNumaNodeId(const Handle* handle, unsigned* node) {
  return answer(__func__, handle, Takes::kGpu, node, [&](const Call& call) {
    return call.device->unified ? store(call.device->gpu.numa_node, node) : kNotSupported;
  });
}

Return nvmlDeviceGetNvLinkState(const Handle* handle, unsigned link, int* active) {
  return give_of_link(__func__, handle, link, active,
                      [&](const Call& call, const Device* /*peer*/) { return is_link_up(call, link) ? 1 : 0; });
}

Return nvmlDeviceGetNvLinkRemoteDeviceType(const Handle* handle, unsigned link, LinkEnd* type) {
  return give_of_link(__func__, handle, link, type,
                      [](const Call& /*call*/, const Device* peer) { return peer ? LinkEnd::kGpu : LinkEnd::kSwitch; });
}

Return nvmlDeviceGetNvLinkRemotePciInfo_v2(const Handle* handle, unsigned link, PciInfo* pci) {
  return give_of_link(__func__, handle, link, pci, [&](const Call& /*call*/, const Device* peer) {
    return pci_info_at(peer ? peer->bus : kFirstSwitchBus + link % kSwitches);
  });
}

}  // namespace gauger::sim::nvml
