#include "sim/dcmi/call.h"

namespace gauger::sim::dcmi {
namespace {

constexpr int kVirtualDevices = 52;
enum Sub : unsigned { kOne = 0, kTotal = 1, kActivity = 5 };

std::vector<const Slice*> vnpus_of(const Call& call) {
  auto slices = call.scene.slices(*call.device);
  const std::lock_guard lock(call.session->mutex);
  std::erase_if(slices, [&](const Slice* slice) {
    return call.session->destroyed.contains({call.device->uuid, slice->instance});
  });
  return slices;
}

// A scenario has no containers, so a process stands for one.
bool is_in_container(const Call& call, const Slice& slice) { return !call.scene.lives(*call.device, &slice).empty(); }

int list_vnpus(const Call& call, SocTotalResource& total) {
  total = {};
  for (const Slice* slice : vnpus_of(call)) total.vdev_id[total.vdev_num++] = slice->instance;
  total.resources.aic = static_cast<float>(call.device->units);
  total.resources.memory_size = call.device->memory_bytes / kMebibyte;
  return kOk;
}

int query_vnpu(const Call& call, bool with_activity, VdevQuery& query) {
  if (with_activity && family_of(*call.device) != Family::k310P) return kNotSupported;
  const auto slices = vnpus_of(call);
  const auto found = std::ranges::find(slices, static_cast<int>(query.vdev_id), &Slice::instance);
  if (found == slices.end()) return kBadParameter;
  const Slice& slice = **found;
  query.query_info = {};
  slice.profile.copy(query.query_info.name, sizeof query.query_info.name);
  query.query_info.is_container_used = is_in_container(call, slice) ? 1 : 0;
  Resources& resources = query.query_info.resources;
  resources.aic = static_cast<float>(slice.units);
  resources.memory_size = slice.memory_bytes / kMebibyte;
  if (with_activity) {
    resources.vdev_aicore_utilization = percent_of(call.scene.load(*call.device, &slice));
    resources.vdev_memory_total = slice.memory_bytes / 1024;
    resources.vdev_memory_free = (slice.memory_bytes - call.scene.memory_used(*call.device, &slice)) / 1024;
  }
  return kOk;
}

int give_info(const char* function, const Address& address, int main, unsigned sub, void* buffer,
              const unsigned* size) {
  Call call{function, Vendor::kAscend};
  if (const int code = admit(call, address); code != kOk) return code;
  if (main != kVirtualDevices || (sub != kOne && sub != kTotal && sub != kActivity)) return kNotSupported;
  const std::size_t exact_size = sub == kTotal ? sizeof(SocTotalResource) : sizeof(VdevQuery);
  if (buffer == nullptr || size == nullptr || *size != exact_size) return kBadParameter;
  return sub == kTotal ? list_vnpus(call, *static_cast<SocTotalResource*>(buffer))
                       : query_vnpu(call, sub == kActivity, *static_cast<VdevQuery*>(buffer));
}

}  // namespace

int dcmi_get_device_info(int card, int chip, int main, unsigned sub, void* buffer, unsigned* size) {
  return give_info(__func__, {card, chip}, main, sub, buffer, size);
}

int dcmi_set_destroy_vdevice(int card, int chip, unsigned id) {
  Call call{__func__, Vendor::kAscend};
  if (const int code = admit(call, {card, chip}); code != kOk) return code;
  const auto slices = vnpus_of(call);
  const auto found = std::ranges::find(slices, static_cast<int>(id), &Slice::instance);
  if (found == slices.end()) return kBadParameter;
  if (is_in_container(call, **found)) return kDeviceOccupied;
  const std::lock_guard lock(call.session->mutex);
  call.session->destroyed.emplace(call.device->uuid, id);
  return kOk;
}

int dcmi_get_device_share_enable(int card, int chip, int* is_enabled) {
  return answer(__func__, {card, chip}, is_enabled, [](const Call& call, int& out) {
    const std::lock_guard lock(call.session->mutex);
    out = call.session->shared.contains(call.device->uuid) ? 1 : 0;
    return kOk;
  });
}

int dcmi_set_device_share_enable(int card, int chip, int is_enabled) {
  Call call{__func__, Vendor::kAscend};
  if (const int code = admit(call, {card, chip}); code != kOk) return code;
  if (is_enabled != 0 && is_enabled != 1) return kBadParameter;
  const std::lock_guard lock(call.session->mutex);
  call.session->shared.erase(call.device->uuid);
  if (is_enabled == 1) call.session->shared.insert(call.device->uuid);
  return kOk;
}

int dcmiv2_get_device_info(int id, int main, unsigned sub, void* buffer, unsigned* size) {
  return give_info(__func__, {.number = id}, main, sub, buffer, size);
}

}  // namespace gauger::sim::dcmi
