#include "views/metrics.h"

#include "base/version.h"
#include "views/exposition.h"
#include "views/metrics_condition.h"

namespace gauger::views {
namespace {

std::optional<double> divided(std::optional<double> value, double divisor) {
  return value ? std::optional(*value / divisor) : std::nullopt;
}

Labels with_owner(Labels labels, const Owner& owner) {
  for (const Field field : kOwnerFields) {
    // `job` is Prometheus's own label.
    labels.add(field == Field::kJob ? "job_id" : to_string(field), value_of(owner, field));
  }
  return labels;
}

void add_readings(const Exposition::Subject& series, const Readings& now) {
  if (now.health != Health::kUnknown) {
    series.add({"gauger_device_failed", "1 if the device is lost or has failed, else 0."},
               now.health == Health::kFailure);
  }
  series.add({"gauger_device_memory_total_bytes", "The device's memory."}, now.memory_total_bytes);
  series.add({"gauger_device_memory_used_bytes", "Memory in use, as the driver reports it."}, now.memory_used_bytes);
  series.add({"gauger_device_utilization_ratio", "How busy the device is, from 0 to 1."}, now.utilization_ratio);
  series.add({"gauger_device_power_watts", "The power that the device draws."}, now.power_watts);
  series.add({"gauger_device_energy_joules_total", "The driver's energy counter."},
             divided(now.energy_millijoules, 1000));
  series.add({"gauger_device_temperature_celsius", "The device's temperature."}, now.temperature_celsius);
  series.add({"gauger_device_throttled", "1 if heat or power holds its clocks down, else 0."}, now.throttled);
}

void add_tenant_series(Exposition& page, const Labels& device, const Tenant& tenant) {
  const auto series = page.about(with_owner(device, tenant.run.owner).add("job_name", tenant.run.job_name));
  series.add({"gauger_owner_share_ratio", "The owner's share of the device, from 0 to 1."},
             share_to_ratio(tenant.share));
  series.add({"gauger_owner_memory_bytes", "The memory of the owner's processes on the device."}, tenant.memory_bytes);
  series.add({"gauger_owner_utilization_ratio", "The owner's part of the device's utilisation."},
             tenant.utilization_ratio);
}

void add_container_series(Exposition& page, const Labels& device, const Tenant& tenant) {
  for (const ContainerUse& use : tenant.containers) {
    Owner owner = tenant.run.owner;
    owner.container = use.name;
    const auto series = page.about(with_owner(device, owner));
    series.add({"gauger_container_memory_bytes", "The memory that a pod's container uses on the device."},
               use.memory_bytes);
    series.add({"gauger_container_memory_limit_bytes", "The most that it may use there."}, use.memory_limit_bytes);
    series.add({"gauger_container_utilization_ratio", "The container's part of the device's utilisation."},
               use.utilization_ratio);
  }
}

void add_device(Exposition& page, const Labels& node, const Device& device) {
  const DeviceInfo& info = device.info;
  const Labels labels = node.with("uuid", info.uuid)
                            .add("parent_uuid", info.parent_uuid)
                            .add("vendor", info.vendor)
                            .add("index", std::to_string(info.index))
                            .add("model", info.model);
  page.about(labels.with("profile", info.profile).add("pci_bus_id", info.pci_bus_id))
      .add({"gauger_device_info", "Always 1; the labels describe a device or a slice."}, 1);
  const auto series = page.about(labels);
  if (device.sample_age) {
    series.add({"gauger_device_sample_age_seconds", "The time since the device last answered."},
               in_seconds(*device.sample_age));
  }
  add_readings(series, device.readings);
  add_telemetry(page, labels, device.telemetry);
  if (!info.is_slice()) add_health(page, labels, device);
  for (const Tenant& tenant : device.tenants) {
    add_tenant_series(page, labels, tenant);
    add_container_series(page, labels, tenant);
  }
}

void add_total(Exposition& page, const Labels& node, const OwnerTotal& total) {
  const auto series = page.about(with_owner(node, total.owner));
  const Amounts& amounts = total.amounts;
  series.add({"gauger_owner_allocated_seconds_total", "Device-seconds that the owner has held."},
             in_device_seconds(amounts.allocated));
  if (amounts.measured() > 0) {
    // Idle time is no counter: it shrinks when use above a share makes up for earlier rest in the same bucket.
    series.add({"gauger_owner_measured_seconds_total", "The part of them with a reading of its use."},
               in_device_seconds(amounts.measured()));
    series.add({"gauger_owner_used_seconds_total", "The part of them that it has used."},
               in_device_seconds(amounts.used));
  }
  if (amounts.metered > 0) {
    series.add({"gauger_owner_energy_joules_total", "The energy of the owner's shares."},
               static_cast<double>(amounts.energy_millijoules) / 1000);
  }
}

void add_collector(Exposition& page, const Labels& node, const CollectorStatus& collector) {
  if (collector.state == CollectorStatus::State::kAbsent) return;
  const auto series = page.about(node.with("collector", collector.name));
  series.add({"gauger_collector_up", "1 if a driver, the scheduler or the ledger works, else 0."},
             collector.state == CollectorStatus::State::kWorking);
  series.add({"gauger_collector_errors_total", "Its calls that have failed."}, static_cast<double>(collector.errors));
}

}  // namespace

std::string metrics_page(const Snapshot& snapshot, const std::vector<OwnerTotal>& totals) {
  Exposition page;
  const Labels node = Labels{}.with("node", snapshot.node);
  page.about(node.with("version", version())).add({"gauger_build_info", "Always 1; the label is gauger's version."}, 1);
  page.about(node).add({"gauger_simulated", "1 if the devices are made up, else 0."}, snapshot.simulated);
  for (const Device& device : snapshot.devices) add_device(page, node, device);
  for (const OwnerTotal& total : totals) add_total(page, node, total);
  for (const CollectorStatus& collector : snapshot.collectors) add_collector(page, node, collector);
  return page.render();
}

}  // namespace gauger::views
