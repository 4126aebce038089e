#include "engine/attribution.h"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "base/text.h"
#include "engine/container_use.h"
#include "engine/run_finder.h"
#include "engine/tenancy.h"

namespace gauger::engine {
namespace {

using Role = Process::Role;

Share granted_of(const Allocation& allocation, const std::string& uuid) {
  Share granted = 0;
  for (const Grant& grant : allocation.grants) granted += grant.device_uuid == uuid ? grant.share : 0;
  return granted;
}

// A device that is cut into slices may tell only their utilisation.
std::optional<double> utilization_of_slices(std::span<const Device> slices) {
  std::optional<double> sum;
  for (const Device& slice : slices) {
    if (!slice.readings.utilization_ratio) return std::nullopt;
    sum = sum.value_or(0) + *slice.readings.utilization_ratio * share_to_ratio(slice.info.fraction);
  }
  return sum;
}

class Attributor {
 public:
  Attributor(const Observation& seen, const Snapshot* previous) : seen_(seen), previous_(previous), runs_(seen) {}

  Device read(const DeviceSample& sample) {
    const Device* earlier = earlier_device(sample.info);
    Device device{.info = sample.info, .first_seen = earlier != nullptr ? earlier->first_seen : seen_.uptime};
    device.facts = sample.facts;
    if (sample.read_at) device.sample_age = std::max(seen_.uptime - *sample.read_at, Duration::zero());
    if (seen_.is_fresh(sample)) {
      device.readings = sample.readings;
      device.telemetry = sample.telemetry;
      device.symptoms = sample.symptoms;
      device.unmeasured_because = sample.unmeasured_because;
      device.warming_up = sample.warming_up;
    } else {
      device.silent = seen_.uptime - sample.read_at.value_or(device.first_seen) > seen_.tolerance;
      if (sample.readings.health == Health::kFailure) {
        device.readings.health = Health::kFailure;
        device.symptoms = sample.symptoms;
      }
    }
    if (is_listed(sample)) {
      list_processes(device, sample);
    } else {
      recall_processes(device);
    }
    std::ranges::sort(device.processes, {}, &Process::pid);
    return device;
  }

  // Ascend lists a vNPU's processes on its chip. Left there, they would make its holder hold the rest of the chip too.
  void move_processes_to_held_slices(std::span<DeviceSample> family) {
    auto& on_chip = family.front().processes;
    if (!on_chip) return;
    const bool chip_is_empty = on_chip->empty();
    for (DeviceSample& slice : family.subspan(1)) {
      if (slice.processes) continue;
      const auto holders = holders_of(slice.info.uuid);
      const auto is_a_holders = [&](const ProcessReading& process) {
        const std::string& key = run_of(process.pid).key;
        return std::ranges::any_of(holders, [&](const Tenant& holder) { return holder.run.key == key; });
      };
      std::vector<ProcessReading> moved;
      std::ranges::copy_if(*on_chip, std::back_inserter(moved), is_a_holders);
      std::erase_if(*on_chip, is_a_holders);
      // Otherwise its holder may be among those left, unseen, or in another of its vNPUs.
      if (chip_is_empty || holders.empty() || !moved.empty()) slice.processes = std::move(moved);
    }
  }

  // `family` is a physical device and then its slices.
  void seat_tenants(std::span<Device> family, std::span<const DeviceSample> samples) {
    std::vector<Occupancy> occupancies(family.size());
    for (std::size_t i = 0; i < family.size(); ++i) {
      occupancies[i].holders = holders_of(family[i].info.uuid);
      occupancies[i].utilization_ratio = family[i].readings.utilization_ratio;
      // A job that was given the whole device also holds the slices that it is cut into.
      const bool pooled = occupancies[i].holders.empty() && !occupancies[0].holders.empty();
      Occupancy& occupancy = occupancies[pooled ? 0 : i];
      if (pooled && !occupancy.utilization_ratio) {
        occupancy.utilization_ratio = utilization_of_slices(family.subspan(1));
      }
      occupancy.listed = occupancy.listed && is_listed(samples[i]);
      for (Process& process : family[i].processes) occupancy.occupants.push_back({&process, &run_of(process.pid)});
    }
    for (std::size_t i = 0; i < family.size(); ++i) family[i].tenants = settle_tenancy(std::move(occupancies[i]));
  }

 private:
  bool is_listed(const DeviceSample& sample) const { return seen_.is_fresh(sample) && sample.processes; }

  const ProcessIdentity* identity_of(int pid) const {
    const auto found = seen_.identities.find(pid);
    return found == seen_.identities.end() ? nullptr : &found->second;
  }

  const Run& run_of(int pid) {
    const ProcessIdentity* identity = identity_of(pid);
    return identity != nullptr ? runs_.run_of(*identity) : runs_.unattributed();
  }

  const Device* earlier_device(const DeviceInfo& info) const {
    return previous_ != nullptr ? find_device(*previous_, info.uuid) : nullptr;
  }

  std::span<const Process> earlier_processes(const Device& device) const {
    const Device* earlier = earlier_device(device.info);
    return earlier != nullptr ? std::span(earlier->processes) : std::span<const Process>{};
  }

  Process describe(const ProcessReading& reading) {
    const Run& run = run_of(reading.pid);
    Process process{.pid = reading.pid, .role = Role::kUnattributed, .run_key = run.key};
    process.memory_bytes = reading.memory_bytes;
    process.utilization_ratio = reading.utilization_ratio;
    process.memory_busy_ratio = reading.memory_busy_ratio;
    if (const ProcessIdentity* identity = identity_of(reading.pid)) {
      process.role = identity->helper ? Role::kHelper : Role::kTenant;
      process.name = valid_utf8(identity->name);
      process.unix_user = identity->user;
      process.start_ticks = identity->start_ticks;
      process.started = identity->started;
      process.owner = run.owner;
      if (process.owner.pod_uid.empty()) process.owner.pod_uid = identity->pod_uid;
      process.owner.container = runs_.container_of(*identity);
      process.owner.container_id = identity->container_id;
    }
    return process;
  }

  void list_processes(Device& device, const DeviceSample& sample) {
    std::unordered_map<int, Role> unfound;
    for (const Process& earlier : earlier_processes(device)) {
      if (identity_of(earlier.pid) == nullptr) unfound.emplace(earlier.pid, earlier.role);
    }
    // While a call hangs, each tick gets the same list. What the tick before left out of it had ended by then.
    const bool is_repeated = earlier_device(device.info) != nullptr && *sample.read_at < previous_->uptime;
    const auto has_ended = [&](int pid) {
      const auto earlier = unfound.find(pid);
      if (earlier != unfound.end()) return earlier->second != Role::kUnattributed;
      return is_repeated && identity_of(pid) == nullptr;
    };
    device.processes.reserve(sample.processes->size());
    for (const ProcessReading& reading : *sample.processes) {
      if (!has_ended(reading.pid)) device.processes.push_back(describe(reading));
    }
  }

  void recall_processes(Device& device) {
    for (const Process& earlier : earlier_processes(device)) {
      const ProcessIdentity* identity = identity_of(earlier.pid);
      if (identity != nullptr && identity->start_ticks == earlier.start_ticks) {
        device.processes.push_back(describe({.pid = earlier.pid}));
      }
    }
  }

  std::vector<Tenant> holders_of(const std::string& uuid) const {
    std::vector<Tenant> holders;
    for (const Allocation& allocation : seen_.schedule.allocations) {
      const Share granted = granted_of(allocation, uuid);
      if (granted == 0 || allocation.end) continue;
      holders.push_back(
          {.run = allocation.run, .granted = granted, .source = seen_.schedule.status.name, .since = allocation.start});
      holders.back().containers = containers_on(allocation, uuid);
    }
    return holders;
  }

  const Observation& seen_;
  const Snapshot* previous_;
  RunFinder runs_;
};

std::vector<EndedHolding> ended_holdings(const Observation& seen) {
  std::vector<EndedHolding> ended;
  for (const Allocation& allocation : seen.schedule.allocations) {
    if (!allocation.end) continue;
    for (const DeviceSample& device : seen.sample.devices) {
      const Share share = std::min(granted_of(allocation, device.info.uuid), kWhole);
      if (std::ranges::count(allocation.grants, device.info.uuid, &Grant::device_uuid) == 0) continue;
      ended.push_back(
          {allocation.run, device.info, share, seen.schedule.status.name, {allocation.start, *allocation.end}});
    }
  }
  return ended;
}

}  // namespace

Snapshot attribute(const Observation& seen, const Snapshot* previous) {
  Snapshot snapshot{.time = seen.time, .uptime = seen.uptime, .node = seen.node, .simulated = seen.sample.simulated};
  snapshot.collectors = seen.sample.collectors;
  if (!seen.schedule.status.name.empty()) snapshot.collectors.push_back(seen.schedule.status);
  std::ranges::copy(seen.schedule.other_statuses, std::back_inserter(snapshot.collectors));
  snapshot.xids = seen.sample.xids;
  snapshot.ended = ended_holdings(seen);
  for (const Allocation& allocation : seen.schedule.allocations) {
    if (allocation.end) snapshot.ended_runs.push_back(allocation.run);
  }

  Attributor attributor(seen, previous);
  std::vector<DeviceSample> samples = seen.sample.devices;
  for (const auto family : families_of(std::span(samples))) attributor.move_processes_to_held_slices(family);
  for (const DeviceSample& sample : samples) snapshot.devices.push_back(attributor.read(sample));
  for (const auto family : families_of(std::span(snapshot.devices))) {
    const auto first = static_cast<std::size_t>(family.data() - snapshot.devices.data());
    attributor.seat_tenants(family, std::span(samples).subspan(first, family.size()));
  }
  return snapshot;
}

}  // namespace gauger::engine
