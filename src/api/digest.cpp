#include "api/digest.h"

#include "engine/journal.h"

namespace gauger::api {
namespace {

DeviceDigest::State state_of(const Device& device, bool is_held) {
  using enum DeviceDigest::State;
  if (is_held) return kHeld;
  if (engine::is_down(device)) return kDown;
  return device.sample_age ? kFree : kUnknown;
}

std::optional<double> memory_ratio_of(const Readings& readings) {
  if (!readings.memory_used_bytes || readings.memory_total_bytes.value_or(0) == 0) return std::nullopt;
  return std::min(1.0,
                  static_cast<double>(*readings.memory_used_bytes) / static_cast<double>(*readings.memory_total_bytes));
}

// A driver may measure only the slices of a device that is cut.
std::optional<double> use_of(std::span<const Device> family) {
  std::optional<double> use = family.front().readings.utilization_ratio;
  if (use) return use;
  for (const Device& slice : family.subspan(1)) {
    if (!slice.readings.utilization_ratio) return std::nullopt;
    use = use.value_or(0) + *slice.readings.utilization_ratio * share_to_ratio(slice.info.fraction);
  }
  return use;
}

DeviceDigest digest_of_family(std::span<const Device> family) {
  std::vector<HolderDigest> holders;
  for (const Device& member : family) {
    for (const Tenant& tenant : member.tenants) {
      HolderDigest holder{tenant.run.owner, tenant.run.job_name};
      if (tenant.share > 0 && std::ranges::count(holders, holder) == 0) holders.push_back(std::move(holder));
    }
  }
  const Device& device = family.front();
  return {.uuid = device.info.uuid,
          .index = device.info.index,
          .model = device.info.model,
          .state = state_of(device, !holders.empty()),
          .health = verdict_of(device),
          .utilization_ratio = use_of(family),
          .memory_ratio = memory_ratio_of(device.readings),
          .power_watts = device.readings.power_watts,
          .incidents = device.incidents,
          .holders = std::move(holders)};
}

}  // namespace

NodeDigest digest_of(const Snapshot& snapshot) {
  NodeDigest digest{presence_of(snapshot)};
  for (const auto family : families_of(std::span(snapshot.devices))) {
    if (!family.front().info.is_slice()) digest.devices.push_back(digest_of_family(family));
  }
  for (const CollectorStatus& collector : snapshot.collectors) {
    if (collector.state == CollectorStatus::State::kFailing) digest.failing_collectors.push_back(collector);
  }
  return digest;
}

NodeDigest as_heard(NodeDigest digest, const Presence& presence) {
  digest.presence = presence;
  if (!presence.silent) return digest;
  digest.failing_collectors.clear();
  for (DeviceDigest& device : digest.devices) device = {device.uuid, device.index, device.model};
  return digest;
}

NodeSnapshot as_heard(Snapshot snapshot, const Presence& presence, Instant now) {
  for (Device& device : snapshot.devices) {
    if (device.sample_age) *device.sample_age += std::max(now - presence.last_heard, Duration{});
    if (!presence.silent) continue;
    device = {.info = device.info,
              .sample_age = device.sample_age,
              .silent = true,
              .facts = device.facts,
              .unmeasured_because = "its node is silent"};
  }
  if (presence.silent) {
    snapshot.collectors.clear();
    snapshot.blindness.clear();
    snapshot.engine.memory_bytes.reset();
    snapshot.engine.cpu_seconds = snapshot.engine.cpu_ratio = std::nullopt;
  }
  return {presence, std::move(snapshot)};
}

}  // namespace gauger::api
