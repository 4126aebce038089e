#include "views/metrics.h"

#include "base/version.h"
#include "views/exposition.h"

namespace gauger::views {
namespace {

std::optional<double> divided(std::optional<double> value, double divisor) {
  return value ? std::optional(*value / divisor) : std::nullopt;
}

Labels with_owner(Labels labels, const Owner& owner) {
  for (const Field field : kOwnerFields) {
    // `job` is Prometheus's own label.
    labels = labels.with(field == Field::kJob ? "job_id" : to_string(field), value_of(owner, field));
  }
  return labels;
}

void add_readings(Exposition& page, const Labels& labels, const Readings& now) {
  if (now.health != Health::kUnknown) {
    page.add({"gauger_device_failed", "1 if the device is lost or has failed, else 0."}, labels,
             now.health == Health::kFailure);
  }
  page.add({"gauger_device_memory_total_bytes", "The device's memory."}, labels, now.memory_total_bytes);
  page.add({"gauger_device_memory_used_bytes", "Memory in use, as the driver reports it."}, labels,
           now.memory_used_bytes);
  page.add({"gauger_device_utilization_ratio", "How busy the device is, from 0 to 1."}, labels, now.utilization_ratio);
  page.add({"gauger_device_power_watts", "The power that the device draws."}, labels, now.power_watts);
  page.add({"gauger_device_energy_joules_total", "The driver's energy counter."}, labels,
           divided(now.energy_millijoules, 1000));
  page.add({"gauger_device_temperature_celsius", "The device's temperature."}, labels, now.temperature_celsius);
  page.add({"gauger_device_throttled", "1 if heat or power holds its clocks down, else 0."}, labels, now.throttled);
}

void add_tenant(Exposition& page, const Labels& device, const Tenant& tenant) {
  const Labels labels = with_owner(device, tenant.run.owner).with("job_name", tenant.run.job_name);
  page.add({"gauger_owner_share_ratio", "The owner's share of the device, from 0 to 1."}, labels,
           share_to_ratio(tenant.share));
  page.add({"gauger_owner_memory_bytes", "The memory of the owner's processes on the device."}, labels,
           tenant.memory_bytes);
  page.add({"gauger_owner_utilization_ratio", "The owner's part of the device's utilisation."}, labels,
           tenant.utilization_ratio);
}

void add_device(Exposition& page, const Labels& node, const Device& device) {
  const DeviceInfo& info = device.info;
  const Labels labels = node.with("uuid", info.uuid)
                            .with("parent_uuid", info.parent_uuid)
                            .with("vendor", info.vendor)
                            .with("index", std::to_string(info.index))
                            .with("model", info.model);
  page.add({"gauger_device_info", "Always 1; the labels describe a device or a slice."},
           labels.with("profile", info.profile).with("pci_bus_id", info.pci_bus_id), 1);
  if (device.sample_age) {
    page.add({"gauger_device_sample_age_seconds", "The time since the device last answered."}, labels,
             in_seconds(*device.sample_age));
  }
  add_readings(page, labels, device.readings);
  for (const Tenant& tenant : device.tenants) add_tenant(page, labels, tenant);
}

void add_total(Exposition& page, const Labels& node, const OwnerTotal& total) {
  const Labels labels = with_owner(node, total.owner);
  const Amounts& amounts = total.amounts;
  page.add({"gauger_owner_allocated_seconds_total", "Device-seconds that the owner has held."}, labels,
           in_device_seconds(amounts.allocated));
  if (amounts.measured() > 0) {
    // Idle time is no counter: it shrinks when use above a share makes up for earlier rest in the same bucket.
    page.add({"gauger_owner_measured_seconds_total", "The part of them with a reading of its use."}, labels,
             in_device_seconds(amounts.measured()));
    page.add({"gauger_owner_used_seconds_total", "The part of them that it has used."}, labels,
             in_device_seconds(amounts.used));
  }
  if (amounts.metered > 0) {
    page.add({"gauger_owner_energy_joules_total", "The energy of the owner's shares."}, labels,
             static_cast<double>(amounts.energy_millijoules) / 1000);
  }
}

void add_collector(Exposition& page, const Labels& node, const CollectorStatus& collector) {
  if (collector.state == CollectorStatus::State::kAbsent) return;
  const Labels labels = node.with("collector", collector.name);
  page.add({"gauger_collector_up", "1 if a driver, the scheduler or the ledger works, else 0."}, labels,
           collector.state == CollectorStatus::State::kWorking);
  page.add({"gauger_collector_errors_total", "Its calls that have failed."}, labels,
           static_cast<double>(collector.errors));
}

}  // namespace

std::string metrics_page(const Snapshot& snapshot, const std::vector<OwnerTotal>& totals) {
  Exposition page;
  const Labels node = Labels{}.with("node", snapshot.node);
  page.add({"gauger_build_info", "Always 1; the label is gauger's version."}, node.with("version", version()), 1);
  page.add({"gauger_simulated", "1 if the devices are made up, else 0."}, node, snapshot.simulated);
  for (const Device& device : snapshot.devices) add_device(page, node, device);
  for (const OwnerTotal& total : totals) add_total(page, node, total);
  for (const CollectorStatus& collector : snapshot.collectors) add_collector(page, node, collector);
  return page.render();
}

}  // namespace gauger::views
